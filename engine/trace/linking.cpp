#include "trace/linking.h"

#include <tuple>

#include "trace/launches.h"
#include "trace/nesting.h"
#include "trace/steps.h"

namespace gfnprof::trace {
namespace {

/// A clock that counts from an epoch cannot have stamped anything zero.
void dropStampedZero(Trace& trace) {
    std::int64_t first = std::numeric_limits<std::int64_t>::max();
    std::int64_t last = 0;
    for (const Track& track : trace.tracks) {
        for (const Span& span : track.spans) {
            if (span.startNs > 0) first = std::min(first, span.startNs);
            last = std::max(last, span.startNs);
        }
    }
    if (last == 0 || first < 1'000'000'000'000 || first < last - first) return;
    for (Track& track : trace.tracks) {
        const std::size_t dropped = std::erase_if(track.spans, [](const Span& span) { return span.startNs <= 0; }) +
                                    std::erase_if(track.allocations, [](const Allocation& a) { return a.timeNs <= 0; });
        trace.repairs.add(Damage::StampedZero, static_cast<std::int64_t>(dropped));
    }
}

/// An operator that only forwards to another overload of itself is one call, not two.
void absorbOverloads(std::vector<Span>& spans) {
    std::vector<std::uint8_t> operators(spans.size());
    for (const Span& span : spans) {
        if (span.parent >= 0 && span.kind != Kind::Runtime && operators[span.parent] < 2) ++operators[span.parent];
    }
    for (Span& span : spans) {
        span.absorbed = span.parent >= 0 && span.kind != Kind::Runtime && !span.continues &&
                        operators[span.parent] == 1 && spans[span.parent].name == span.name;
    }
}

void ownAllocations(Track& track) {
    std::ranges::stable_sort(track.allocations,
                             [](const Allocation& a, const Allocation& b) { return a.timeNs < b.timeNs; });
    std::size_t next = 0;
    std::int32_t open = -1;
    for (Allocation& allocation : track.allocations) {
        for (; next < track.spans.size() && track.spans[next].startNs <= allocation.timeNs; ++next)
            open = static_cast<std::int32_t>(next);
        while (open >= 0 && (track.spans[open].endNs() < allocation.timeNs || track.spans[open].kind == Kind::Runtime))
            open = track.spans[open].parent;
        allocation.owner = open;
    }
}

}  // namespace

void link(Trace& trace) {
    dropStampedZero(trace);
    std::erase_if(trace.tracks, [](const Track& track) { return track.spans.empty() && track.allocations.empty(); });
    const auto rank = [](const Track& track) {
        return std::tuple(track.type == Track::Type::Stream || track.type == Track::Type::Notes, track.owner,
                          track.type);
    };
    std::ranges::sort(trace.tracks, [&](const Track& a, const Track& b) { return rank(a) < rank(b); });

    Range extent{Range().endNs, Range().beginNs};
    for (Track& track : trace.tracks) {
        nest(track, trace.repairs);
        if (track.type == Track::Type::Thread) absorbOverloads(track.spans);
        ownAllocations(track);
        for (const Span& span : track.spans)
            extent = {std::min(extent.beginNs, span.startNs), std::max(extent.endNs, span.endNs())};
        for (const Allocation& each : track.allocations)
            extent = {std::min(extent.beginNs, each.timeNs), std::max(extent.endNs, each.timeNs)};
    }
    trace.extent = extent;
    trace.cycles = {extent};
    if (trace.has(Track::Type::Stream)) linkKernels(trace);
    trace.steps = findSteps(trace);
}

}  // namespace gfnprof::trace
