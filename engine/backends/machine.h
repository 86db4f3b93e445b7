#pragma once

// Facts about this machine and process, from Linux's /proc and /sys.

#include <string>

#include "config/values.h"

namespace gfnprof {

std::string version();
std::string cpuModel();
/// All that a record says of the machine, apart from what only a backend knows.
Values describeMachine();

/// The bytes that this process can still take: the least that the system, its control groups and its limits allow.
double availableMemory();
/// Returns freed memory to the system and starts `peakRssMb` anew. False if the system does not allow that.
bool resetPeakRss();
double peakRssMb();

}  // namespace gfnprof
