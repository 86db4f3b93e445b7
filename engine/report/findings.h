#pragma once

#include <string>
#include <vector>

#include "trace/operator_table.h"

namespace gfnprof::report {

/// Where a step goes, and what stands out, as sentences. The first is always the step itself. `byName` is the
/// range's operator table, if the caller has it already.
std::vector<std::string> findings(const trace::Trace& trace, trace::Range range = {},
                                  const std::vector<trace::Operator>* byName = nullptr);

}  // namespace gfnprof::report
