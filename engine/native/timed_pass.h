#pragma once

#include <c10/core/Device.h>

#include "backends/backend.h"

namespace gfnprof::native {

/// Checks a compiled case against eager, and makes the warm-up and the timed iterations, from the seed or a checkpoint.
Finished timeCase(const config::Case& toRun, c10::Device device, const std::atomic<bool>& stop, const EventSink& sink);

}  // namespace gfnprof::native
