#pragma once

#include <vector>

#include "trace/device_work.h"

namespace gfnprof::trace {

/// What each call of a thread costs within a part of the trace. Time is cut to its range, and its kernels count with
/// the calls that launched them.
class Costs {
public:
    /// An amount by span, alone and with all that the span calls. Empty where it is 0 throughout.
    struct Amounts {
        std::vector<double> self;
        std::vector<double> total;

        double selfOf(std::size_t index) const { return self.empty() ? 0 : self[index]; }
        double totalOf(std::size_t index) const { return total.empty() ? 0 : total[index]; }
    };

    Costs(const Trace& trace, const Track& thread, Part part);

    /// Whether the call, or a kernel that it has led to, is in the part.
    bool counts(std::size_t index) const { return range_.touches((*spans_)[index]) || deviceNs.totalOf(index) > 0; }

    std::vector<std::int64_t> selfNs;
    Amounts deviceNs;
    Amounts cpuBytes;
    Amounts deviceBytes;

private:
    const std::vector<Span>* spans_;
    Range range_;
};

/// The name of a call's row, which is the same for all steps.
inline const std::string& rowName(const Trace& trace, const Span& span) {
    static const std::string step = "ProfilerStep*";
    return span.kind == Kind::Step ? step : trace.texts[span.name];
}

}  // namespace gfnprof::trace
