#pragma once

#include "trace/trace.h"

namespace gfnprof::trace {

/// Finds each kernel's launch in a nested trace of one document, and credits its time to one call. Ids are unique only
/// within a process, so a kernel that could be of several gets no launch.
void linkKernels(Trace& trace);

}  // namespace gfnprof::trace
