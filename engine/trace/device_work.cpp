#include "trace/device_work.h"

namespace gfnprof::trace {

std::vector<DeviceWork> deviceWork(const Trace& trace, Part part) {
    const Range range = part.range;
    std::vector<DeviceWork> work;
    for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
        const Track& stream = trace.tracks[track];
        for (std::int32_t index = 0; index < std::ssize(stream.launches); ++index) {
            const Span& kernel = stream.spans[index];
            const Launch& launch = stream.launches[index];
            if (!part.cutsKernels && launch.owner) {
                if (range.contains(trace[launcherOf(trace, launch)].startNs))
                    work.push_back({{track, index}, launch, Range::of(kernel)});
            } else if (range.touches(kernel)) {
                const Range inside{std::max(range.beginNs, kernel.startNs), std::min(range.endNs, kernel.endNs())};
                work.push_back({{track, index}, launch, inside});
            }
        }
    }
    std::ranges::stable_sort(work, {}, [](const DeviceWork& each) { return each.time.beginNs; });
    return work;
}

std::vector<std::int64_t> deviceNsIn(const Trace& trace, const Track& thread, Part part) {
    if (part.isWhole() || thread.deviceNs.empty()) return thread.deviceNs;
    std::vector<std::int64_t> times(thread.spans.size());
    for (const DeviceWork& work : deviceWork(trace, part)) {
        const SpanRef owner = work.launch.owner;
        if (owner && &trace.tracks[owner.track] == &thread)
            times[owner.index] = std::min(times[owner.index], Range().endNs) + work.time.lengthNs();
    }
    return times;
}

}  // namespace gfnprof::trace
