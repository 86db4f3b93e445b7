#include "trace/costs.h"

namespace gfnprof::trace {

Costs::Costs(const Trace& trace, const Track& thread, Part part)
    : selfNs(thread.spans.size()), spans_(&thread.spans), range_(part.range) {
    const Range range = part.range;
    const std::vector<std::int64_t> launchedNs = deviceNsIn(trace, thread, part);
    const std::vector<Span>& spans = thread.spans;
    const auto add = [&](Amounts& amounts, std::size_t index, std::int64_t amount) {
        amounts.self.resize(spans.size());
        amounts.self[index] += static_cast<double>(amount);
    };
    for (std::size_t index = 0; index < spans.size(); ++index) {
        selfNs[index] = range.overlapNs(spans[index]);
        if (spans[index].parent >= 0) selfNs[spans[index].parent] -= selfNs[index];
        if (!launchedNs.empty()) add(deviceNs, index, launchedNs[index]);
    }
    for (const Allocation& allocation : thread.allocations) {
        if (allocation.owner >= 0 && range.contains(allocation.timeNs))
            add(allocation.device < 0 ? cpuBytes : deviceBytes, allocation.owner, allocation.bytes);
    }
    for (Amounts* amounts : {&deviceNs, &cpuBytes, &deviceBytes}) {
        amounts->total = amounts->self;
        for (std::size_t index = amounts->total.size(); index-- > 0;) {
            if (spans[index].parent >= 0) amounts->total[spans[index].parent] += amounts->total[index];
        }
    }
}

}  // namespace gfnprof::trace
