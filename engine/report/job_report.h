#pragma once

#include "report/trace_report.h"

namespace gfnprof::report {

/// Which part of a job is wanted.
struct JobQuery {
    trace::Grouping grouping = trace::Grouping::Name;
    std::optional<std::int64_t> step;
    std::optional<std::int64_t> rank;
};

/// The index of the rank to look at first: the straggler, or else the lowest.
std::size_t leadingRank(const std::vector<trace::RankTime>& ranks);

/// The tables add up all ranks, and the findings and the code are those of the leading rank. Throws std::runtime_error,
/// which calls the job `name`, if it lacks the step or the rank.
TraceReport reportOfJob(const trace::Job& job, const JobQuery& query, const std::string& name);

}  // namespace gfnprof::report
