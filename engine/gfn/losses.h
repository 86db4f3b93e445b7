#pragma once

#include "gfn/scores.h"

namespace gfnprof::gfn {

/// The objective's loss, as a scalar. Nothing is read back from the device.
at::Tensor loss(const Scores& scores, const at::Tensor& logZ, const Objective& objective);

/// The sum of SubTB's weights over all sub-trajectories of the batch, which should be 1.
double subTrajectoryWeightSum(const Scores& scores, const Objective& objective);

}  // namespace gfnprof::gfn
