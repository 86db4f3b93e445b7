#pragma once

// The checks that `--debug on` adds. They read from the device, and throw DebugError.

#include "gfn/scores.h"

namespace gfnprof::gfn {

/// Of one step of the trajectories numbered `trajectories`, before the environment takes it.
void checkStep(const Workload& workload, const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions,
               const at::Tensor& trajectories, std::int64_t step);
/// Of what the environment made of that step.
void checkChildren(const at::Tensor& states, const at::Tensor& children);
/// Of a B×T table of conditions.
void checkTable(const at::Tensor& holds, const char* problem);
void checkScores(const Scores& scores, const Objective& objective);

}  // namespace gfnprof::gfn
