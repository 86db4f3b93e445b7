#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "trace/trace.h"

namespace gfnprof::report {

/// Where on the timeline a finding can be seen.
struct Evidence {
    trace::Range range{0, 0};
    trace::SpanRef call;               ///< May be absent, as for a gap.
    std::optional<std::int64_t> rank;  ///< Of the trace that it is in.

    static Evidence of(const trace::Trace& trace, trace::SpanRef call) {
        return call ? Evidence{trace::Range::of(trace[call]), call, trace.rank} : Evidence();
    }
    bool exists() const { return call || range.lengthNs() > 0; }
};

struct Finding {
    std::string text;    ///< What takes the time, with the numbers that show it.
    std::string advice;  ///< What to try next. Is empty for a plain fact.
    Evidence evidence;

    std::string sentences() const { return text::sentences({text, advice}); }
};

/// Puts sentences without evidence before the findings.
inline void lead(std::vector<Finding>& findings, const std::vector<std::string>& sentences) {
    for (auto place = findings.begin(); const std::string& sentence : sentences)
        place = findings.insert(place, {sentence}) + 1;
}

inline std::string wholePercent(double share) {
    return text::fixed(100 * share, 0) + "%";
}

}  // namespace gfnprof::report
