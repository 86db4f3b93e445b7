#pragma once

// Who waits for whom in a job. The clocks of two hosts disagree, so only durations are compared.

#include <set>
#include <span>

#include "trace/trace.h"

namespace gfnprof::trace {

struct RankTime {
    std::int64_t rank = 0;
    double steps = 0;
    double stepMs = std::numeric_limits<double>::quiet_NaN();  ///< The mean.
    /// In each collective, its duration less the shortest of any rank. It is NaN if none could be matched.
    double waitUs = std::numeric_limits<double>::quiet_NaN();
    std::int64_t matched = 0;
    double collectivesUs = 0;    ///< The durations of those that are matched.
    std::int64_t unmatched = 0;  ///< Collectives that have no certain partner among the ranks that are present.
    double matchedSteps = 0;     ///< The steps that the wait is of. Others lack their partners.
    double recordedUs = 0;
    SpanRef longestWait;
    std::set<std::size_t> partners;  ///< The indices of the ranks that it shares a collective with, and its own.

    /// Divides by the matched steps, if there are any.
    double perStep(double us) const { return us / std::max(1.0, matchedSteps); }
};

/// The index of the rank that waits longest in a collective on average.
std::size_t longestWaitingAmong(const std::vector<RankTime>& ranks);
/// Of that rank's partners, the one that waits least comes last. There is none if they all wait equally long.
std::optional<std::size_t> stragglerAmong(const std::vector<RankTime>& ranks);

/// Has an entry for each trace, or none for one process. With `step`, only that step counts.
std::vector<RankTime> rankTimes(std::span<const Trace> ranks, std::optional<std::int64_t> step = {});

}  // namespace gfnprof::trace
