#pragma once

#include <string>

#include "config/values.h"

namespace gfnprof {

std::string version();
std::string cpuModel();
/// All that a record says of the machine, apart from what only a backend knows.
Values describeMachine();

}  // namespace gfnprof
