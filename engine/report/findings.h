#pragma once

#include <string>
#include <vector>

#include "trace/trace.h"

namespace gfnprof::report {

/// Where a step goes, and what stands out, as sentences. The first is always the step itself.
std::vector<std::string> findings(const trace::Trace& trace, trace::Range range = {});

}  // namespace gfnprof::report
