#pragma once

#include "report/finding.h"
#include "trace/job.h"
#include "trace/ranks.h"

namespace gfnprof::report {

/// Names the straggler and what it does for longer, and says which ranks are missing. With `step`, only that step
/// counts.
std::vector<Finding> rankFindings(const trace::Job& job, const std::vector<trace::RankTime>& ranks,
                                  std::optional<std::int64_t> step = {});

}  // namespace gfnprof::report
