#include "trace/linking.h"

#include <map>
#include <tuple>
#include <utility>

#include "trace/scanner.h"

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

bool comesFirst(const Span& a, const Span& b) {
    return a.startNs != b.startNs ? a.startNs < b.startNs : a.durationNs > b.durationNs;
}

/// Returns how many calls had to be shortened.
std::int64_t nest(Track& track) {
    std::vector<Span>& spans = track.spans;
    if (!std::ranges::is_sorted(spans, comesFirst)) std::ranges::stable_sort(spans, comesFirst);
    std::int64_t shortened = 0;
    std::int32_t open = -1;
    for (std::size_t index = 0; index < spans.size(); ++index) {
        Span& span = spans[index];
        const std::int32_t innermost = open;
        while (open >= 0 && (span.startNs >= spans[open].endNs() || span.endNs() > spans[open].endNs()))
            open = spans[open].parent;
        span.parent = open;
        // Two calls that overlap would take more from their parent's own time than it has.
        for (std::int32_t closed = innermost; open >= 0 && closed != open; closed = spans[closed].parent) {
            if (track.type != Track::Type::Thread || spans[closed].endNs() <= span.startNs) continue;
            spans[closed].durationNs = span.startNs - spans[closed].startNs;
            ++shortened;
        }
        open = static_cast<std::int32_t>(index);
    }
    return shortened;
}

/// An operator that only forwards to another overload of itself is one call, not two.
void absorbOverloads(std::vector<Span>& spans) {
    std::vector<std::uint8_t> operators(spans.size());
    for (const Span& span : spans) {
        if (span.parent >= 0 && span.kind != Kind::Runtime && operators[span.parent] < 2) ++operators[span.parent];
    }
    for (Span& span : spans) {
        span.absorbed = span.parent >= 0 && span.kind != Kind::Runtime && operators[span.parent] == 1 &&
                        spans[span.parent].name == span.name;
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

void ownKernels(Trace& trace) {
    using Caller = std::pair<Track*, std::int32_t>;
    std::unordered_map<std::uint32_t, Caller> operators;
    std::unordered_map<std::uint32_t, Caller> launches;
    for (Track& track : trace.tracks) {
        for (std::int32_t index = 0; track.type == Track::Type::Thread && index < std::ssize(track.spans); ++index) {
            const Span& span = track.spans[index];
            if (span.kind != Kind::Runtime) {
                operators.try_emplace(span.externalId, &track, index);
                continue;
            }
            std::int32_t caller = span.parent;
            if (caller >= 0 && track.spans[caller].kind == Kind::Runtime) caller = track.spans[caller].parent;
            launches.try_emplace(span.link, &track, caller >= 0 ? caller : index);
        }
    }
    operators.erase(0);
    launches.erase(0);
    for (const Track& stream : trace.tracks) {
        for (std::size_t index = 0; stream.type == Track::Type::Stream && index < stream.spans.size(); ++index) {
            const Span& kernel = stream.spans[index];
            // In 2022 and 2023, a kernel's external id only repeated its correlation id.
            const auto named = kernel.externalId != kernel.link ? operators.find(kernel.externalId) : operators.end();
            const auto launch = launches.find(kernel.link);
            if (named == operators.end() && launch == launches.end()) {
                trace.orphanKernels.push_back(kernel);
                continue;
            }
            const auto [track, caller] = named != operators.end() ? named->second : launch->second;
            track->deviceNs.resize(track->spans.size());
            std::int64_t& total = track->deviceNs[caller];
            total = std::min(total, std::numeric_limits<std::int64_t>::max() / 2) + kernel.durationNs;
        }
    }
}

void findSteps(Trace& trace) {
    // Each process of a merged trace has its own span for a step.
    std::map<std::int64_t, Range> ranges;
    for (const Track& track : trace.tracks) {
        for (const Span& span : track.spans) {
            if (span.kind != Kind::Step || span.durationNs == 0) continue;
            const std::string_view name = trace.texts[span.name];
            ranges.try_emplace(integerOf(name.substr(name.find('#') + 1)).value_or(0),
                               Range{span.startNs, span.endNs()});
        }
    }
    for (const auto& [number, range] : ranges) trace.steps.push_back({number, range});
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
        trace.repairs.add(Damage::Overlap, nest(track));
        if (track.type == Track::Type::Thread) absorbOverloads(track.spans);
        ownAllocations(track);
        for (const Span& span : track.spans)
            extent = {std::min(extent.beginNs, span.startNs), std::max(extent.endNs, span.endNs())};
        for (const Allocation& each : track.allocations)
            extent = {std::min(extent.beginNs, each.timeNs), std::max(extent.endNs, each.timeNs)};
    }
    trace.extent = extent;
    if (trace.has(Track::Type::Stream)) ownKernels(trace);
    findSteps(trace);
}

}  // namespace gfnprof::trace
