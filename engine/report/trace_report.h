#pragma once

// The JSON that `gfnprof trace` and the Profile page write.

#include <optional>
#include <string>
#include <vector>

#include "report/findings.h"
#include "trace/code_profile.h"
#include "trace/job.h"
#include "trace/ranks.h"

namespace gfnprof {

struct TraceReport {
    trace::StepTable table;
    trace::Repairs repairs;
    std::vector<report::Finding> findings;

    struct Diff {
        std::vector<trace::Difference> rows;
        bool deviceTime = false;
        trace::Repairs repairs;  ///< Of the other trace.
        std::vector<trace::Difference> kernels;
    };
    std::optional<Diff> diff;
    trace::CodeProfile code;  ///< Has no stacks unless the run was sampled or the trace has some.
    trace::KernelTable kernels;
    std::vector<trace::GpuTime> gpus;
    std::vector<trace::RankTime> ranks;       ///< Is empty for one process.
    std::vector<trace::GpuTime> gpusOfRanks;  ///< Of all ranks, whichever the other tables are of.
    std::int64_t worldSize = 0;
    std::optional<std::int64_t> rank;  ///< Is set if the tables are of this one rank.
};

std::string encodeTraceReport(const TraceReport& report);

}  // namespace gfnprof
