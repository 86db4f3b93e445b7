#include "trace/memory.h"

#include <map>

#include "trace/costs.h"

namespace gfnprof::trace {

std::vector<MemoryCurve> memoryCurves(const Trace& trace) {
    using Change = std::pair<const Allocation*, const Track*>;
    std::map<std::int32_t, std::vector<Change>> byDevice;
    for (const Track& track : trace.tracks) {
        for (const Allocation& allocation : track.allocations)
            byDevice[allocation.device].emplace_back(&allocation, &track);
    }
    std::vector<MemoryCurve> curves;
    for (auto& [device, changes] : byDevice) {
        std::ranges::stable_sort(changes,
                                 [](const Change& a, const Change& b) { return a.first->timeNs < b.first->timeNs; });
        MemoryCurve& curve = curves.emplace_back();
        curve.device = device < 0 ? "CPU" : "GPU " + std::to_string(device);
        curve.absolute = device >= 0 && changes.front().first->total >= 0;
        double inUse = 0;
        for (const auto& [change, track] : changes) {
            const bool told = curve.absolute && change->total >= 0;
            inUse = told ? static_cast<double>(change->total) : inUse + static_cast<double>(change->bytes);
            if (curve.bytes.empty() || inUse > curve.bytes[curve.peak]) curve.peak = curve.bytes.size();
            curve.timeNs.push_back(change->timeNs);
            curve.bytes.push_back(inUse);
            if (change->bytes > 0) ++curve.allocations;
        }
        const auto [change, track] = changes[curve.peak];
        // The outermost operator says more than the aten::empty inside it.
        for (std::int32_t index = change->owner; index >= 0; index = track->spans[index].parent) {
            const Span& span = track->spans[index];
            if (curve.peakCall && !trace.texts[span.name].starts_with("aten::")) continue;
            curve.peakOwner = rowName(trace, span);
            curve.peakCall = {static_cast<std::int32_t>(track - trace.tracks.data()), index};
        }
    }
    return curves;
}

}  // namespace gfnprof::trace
