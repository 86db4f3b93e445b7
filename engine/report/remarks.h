#pragma once

#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof {

/// Sentences on what a run's numbers do not show: what torch.compile did, how its workers fared, and its resumes.
std::vector<std::string> remarksOn(const Run& run);

/// Says which lines of its journal were left out and why, or nothing if none was.
std::string describeUnreadLines(const Run& run);

/// Says why `--device auto` passes over a GPU. The run must have that fact.
std::string describeGpuProblem(const Run& run);

}  // namespace gfnprof
