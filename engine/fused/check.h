#pragma once

// Before a compiled case is timed, it must give eager's loss, gradients and update.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "gfn/model.h"
#include "gfn/trainer.h"

namespace gfnprof::fused {

inline constexpr double kMaxRelativeError = 1e-4;

struct Difference {
    double relativeError = 0;  ///< The first that is over the limit, or else the largest. NaN counts as infinite.
    std::string where;
};

/// How far each side's loss and gradients are from those of double precision.
struct Float64Errors {
    Difference candidate;
    Difference eager;

    /// Whether the candidate is as close as float32 can be expected to come.
    bool isRounding() const;
};

struct CheckResult : Difference {
    /// Is there if the loss or a gradient differed by more than the limit.
    std::optional<Float64Errors> float64;
    bool agrees = true;
};

using TrainerFactory = std::function<std::unique_ptr<gfn::Trainer>(gfn::Model&)>;

/// Is told the number of rows that eager is about to hold, and throws if there is no room for them.
using RoomCheck = std::function<void(double rows)>;

/// Runs a trainer for two iterations, and eager on the same weights and actions. Both get models of their own, so no
/// run is disturbed. An `attempt` above 0 starts from slightly different weights.
CheckResult differenceFromEager(Values config, at::Device device, const TrainerFactory& makeCandidate, int attempt = 0,
                                const RoomCheck& requireRoom = {});
/// The same, but a mismatch is tried twice more.
CheckResult checkAgainstEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate,
                              const RoomCheck& requireRoom = {});

}  // namespace gfnprof::fused
