#pragma once

#include "backends/backend.h"
#include "native/training.h"

namespace gfnprof::native {

/// Trains on under LibTorch's profiler, with iteration `firstIndex` as step 0. Each cycle saves a trace in the case's
/// folder and reports a `Profile`. Throws SessionEnded if it is stopped.
void profileCase(const config::Case& toRun, Training& training, std::int64_t firstIndex, const std::atomic<bool>& stop,
                 const EventSink& sink);

}  // namespace gfnprof::native
