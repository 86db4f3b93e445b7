#pragma once

#include <c10/core/Device.h>

#include "backends/backend.h"

namespace gfnprof::native {

/// Trains the case again from its seed under LibTorch's profiler. Each cycle saves a trace in the case's folder and
/// reports a `Profile`. Throws SessionEnded if it is stopped.
void profileCase(const config::Case& toRun, c10::Device device, const std::atomic<bool>& stop, const EventSink& sink);

}  // namespace gfnprof::native
