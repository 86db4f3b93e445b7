#pragma once

// Before a compiled case is timed, it must give eager's loss, gradients and update.

#include <functional>
#include <memory>
#include <string>

#include "gfn/model.h"
#include "gfn/trainer.h"

namespace gfnprof::fused {

inline constexpr double kMaxRelativeError = 1e-4;

struct Difference {
    double relativeError = 0;  ///< The first that is over the limit, or else the largest. NaN counts as infinite.
    std::string where;
};

using TrainerFactory = std::function<std::unique_ptr<gfn::Trainer>(gfn::Model&)>;

/// Runs a trainer for two iterations, and eager on the same weights and actions. Both get models of their own, so no
/// run is disturbed. An `attempt` above 0 starts from slightly different weights.
Difference differenceFromEager(Values config, at::Device device, const TrainerFactory& makeCandidate, int attempt = 0);
/// The same, but a mismatch is tried twice more.
Difference checkAgainstEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate);

}  // namespace gfnprof::fused
