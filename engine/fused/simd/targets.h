#pragma once

#include <string>
#include <vector>

namespace gfnprof::fused {

/// Names each instruction set that the kernels were compiled for, best first, whether this machine has it or not.
std::vector<std::string> compiledInstructionSets();

}  // namespace gfnprof::fused
