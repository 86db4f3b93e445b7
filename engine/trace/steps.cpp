#include "trace/steps.h"

#include "trace/scanner.h"

namespace gfnprof::trace {
namespace {

/// A mark without calls is empty if the median of the others is this many times as long.
constexpr std::int64_t kTimesShorter = 10;

std::vector<Step> marksOf(const Trace& trace) {
    // Each process of a merged trace has its own span for a step.
    std::map<std::int64_t, Range> ranges;
    for (const Track& track : trace.tracks) {
        for (const Span& span : track.spans) {
            if (span.kind != Kind::Step || span.durationNs == 0 || span.continues) continue;
            const std::string_view name = trace.texts[span.name];
            ranges.try_emplace(integerOf(name.substr(name.find('#') + 1)).value_or(0), Range::of(span));
        }
    }
    std::vector<Step> marks;
    marks.reserve(ranges.size());
    for (const auto& [number, range] : ranges) marks.push_back({number, range});
    return marks;
}

/// As a loop ends, its DataLoader finds that it has no more, and the profiler waits for the device.
bool isWork(const Trace& trace, const Span& span) {
    const std::string& name = trace.texts[span.name];
    if (span.kind == Kind::Runtime)
        return name.find("Launch") != std::string::npos || name.find("Memcpy") != std::string::npos;
    return span.kind != Kind::Step && !span.continues && !isDataLoader(name);
}

bool hasWork(const Trace& trace, Range range) {
    for (const Track& track : trace.tracks) {
        if (track.type != Track::Type::Thread) continue;
        auto span = std::ranges::lower_bound(track.spans, range.beginNs, {}, &Span::startNs);
        for (; span != track.spans.end() && span->startNs < range.endNs; ++span) {
            if (isWork(trace, *span)) return true;
        }
    }
    return false;
}

}  // namespace

std::vector<Step> findSteps(const Trace& trace) {
    const std::vector<Step> marks = marksOf(trace);
    std::vector<bool> works;
    std::vector<std::int64_t> lengths;
    bool innerMarksWork = true;
    for (std::size_t index = 0; index < marks.size(); ++index) {
        works.push_back(hasWork(trace, marks[index].range));
        lengths.push_back(marks[index].range.lengthNs());
        if (index > 0 && index + 1 < marks.size() && !works.back()) innerMarksWork = false;
    }
    std::ranges::sort(lengths);
    // A loop may have steps that call nothing of torch's. Then only its length tells an empty mark.
    const bool stepsMakeCalls = innerMarksWork && !marks.empty() && hasWork(trace, {});
    std::vector<Step> steps;
    for (std::size_t index = 0; index < marks.size(); ++index) {
        const bool isShort = kTimesShorter * marks[index].range.lengthNs() < lengths[lengths.size() / 2];
        if (works[index] || (!stepsMakeCalls && !isShort)) steps.push_back(marks[index]);
    }
    return steps;
}

}  // namespace gfnprof::trace
