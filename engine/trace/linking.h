#pragma once

#include "trace/trace.h"

namespace gfnprof::trace {

/// Orders the tracks and their spans, nests calls, and gives each kernel and allocation its owner. Afterwards the
/// children of a call on a thread lie within it and do not overlap.
void link(Trace& trace);

}  // namespace gfnprof::trace
