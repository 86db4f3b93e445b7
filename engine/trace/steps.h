#pragma once

#include "trace/trace.h"

namespace gfnprof::trace {

/// The steps of one cycle, by their processes and numbers. A mark in which the loop did nothing is no step: the
/// profiler opens one after the last call of `step()`, and before the first.
std::vector<Step> findSteps(const Trace& trace);

}  // namespace gfnprof::trace
