#pragma once

#include <c10/core/Device.h>

#include "config/request.h"

namespace gfnprof::native {

/// Throws, naming the options to lower, if the case might not fit. It allocates no weights or activations.
void requireMemory(const config::Case& toRun, c10::Device device);
/// The same for the rows that eager is about to hold in the check of a compiled case, which only then are known.
void requireMemoryForCheck(const config::Case& toRun, c10::Device device, double rows);

/// The share of the free memory, of the machine or of the device, that the case may need in a process of its own.
double memoryShare(const Values& config, c10::Device device);

}  // namespace gfnprof::native
