#pragma once

// The JSON that `gfnprof trace` and the Profile page write.

#include <optional>
#include <string>
#include <vector>

#include "trace/code_profile.h"
#include "trace/diff.h"

namespace gfnprof {

struct TraceReport {
    trace::StepTable table;
    trace::Repairs repairs;
    std::vector<std::string> findings;

    struct Diff {
        std::vector<trace::Difference> rows;
        bool deviceTime = false;
        trace::Repairs repairs;  ///< Of the other trace.
    };
    std::optional<Diff> diff;
    trace::CodeProfile code;  ///< Has no stacks unless the run was sampled or the trace has some.
};

std::string encodeTraceReport(const TraceReport& report);

}  // namespace gfnprof
