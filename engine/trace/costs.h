#pragma once

#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

/// What each call of a thread costs within a range. Time is cut to the range. Kernels count with the call that launched
/// them, if that began in the range.
class Costs {
public:
    /// An amount by span, alone and with all that the span calls. Empty where it is 0 throughout.
    struct Amounts {
        std::vector<double> self;
        std::vector<double> total;

        double selfOf(std::size_t index) const { return self.empty() ? 0 : self[index]; }
        double totalOf(std::size_t index) const { return total.empty() ? 0 : total[index]; }
    };

    Costs(const Track& thread, Range range);

    std::vector<std::int64_t> selfNs;
    Amounts deviceNs;
    Amounts cpuBytes;
    Amounts deviceBytes;
};

/// The name of a call's row, which is the same for all steps.
inline const std::string& rowName(const Trace& trace, const Span& span) {
    static const std::string step = "ProfilerStep*";
    return span.kind == Kind::Step ? step : trace.texts[span.name];
}

}  // namespace gfnprof::trace
