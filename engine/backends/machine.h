#pragma once

#include <string>

#include "config/values.h"

namespace gfnprof {

std::string version();
std::string cpuModel();
/// Gives all that a record says of the machine, apart from what only a backend knows.
Values describeMachine();

}  // namespace gfnprof
