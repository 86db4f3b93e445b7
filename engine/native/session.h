#pragma once

#include "backends/backend.h"

namespace gfnprof::native {

/// Checks a compiled case against eager, and sets it up in this process.
std::unique_ptr<Session> openSession(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink);

}  // namespace gfnprof::native
