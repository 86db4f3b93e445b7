#pragma once

#include <string>
#include <vector>

#include "trace/trace.h"

namespace gfnprof::report {

/// The kernels that a call, or any call below it, has launched. For a kernel it is that one.
std::vector<trace::SpanRef> kernelsOf(const trace::Trace& trace, trace::SpanRef call);

/// What is known of one call or kernel, as pairs of a title and a value. The first is its name.
std::vector<std::pair<std::string, std::string>> detailsOfCall(const trace::Trace& trace, trace::SpanRef call);

}  // namespace gfnprof::report
