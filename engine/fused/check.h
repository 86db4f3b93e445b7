#pragma once

// Before a compiled case is timed, it must give eager's loss and gradients.

#include <functional>
#include <memory>
#include <string>

#include "gfn/model.h"
#include "gfn/trainer.h"

namespace gfnprof::fused {

inline constexpr double kMaxRelativeError = 1e-4;

struct Difference {
    double relativeError = 0;  ///< The largest over the loss and each parameter's gradient. NaN counts as infinite.
    std::string where;
};

using TrainerFactory = std::function<std::unique_ptr<gfn::Trainer>(gfn::Model&)>;

/// Runs a trainer on its first batch, and eager on the same weights and actions. Both get models of their own, so no
/// run is disturbed.
Difference differenceFromEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate);

}  // namespace gfnprof::fused
