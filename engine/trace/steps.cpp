#include "trace/steps.h"

#include <span>

#include "trace/scanner.h"

namespace gfnprof::trace {
namespace {

/// A mark is short if the median of all is this many times as long.
constexpr std::int64_t kTimesShorter = 10;
/// Starting a DataLoader draws its seeds with up to about this many calls.
constexpr std::int64_t kMostCallsOfLoading = 30;

struct Mark {
    Step step;
    std::int64_t calls = 0;  ///< Without those that wait for the device or load a batch.
    bool loads = false;
};

void countCalls(const Trace& trace, const Track& thread, Mark& mark) {
    std::int64_t loadingUntilNs = mark.step.range.beginNs;
    auto span = std::ranges::lower_bound(thread.spans, mark.step.range.beginNs, {}, &Span::startNs);
    for (; span != thread.spans.end() && span->startNs < mark.step.range.endNs; ++span) {
        // It is enough to know that a mark has far more calls than an empty one can.
        if (mark.calls > 2 * kMostCallsOfLoading) return;
        if (span->kind == Kind::Step || span->continues || span->startNs < loadingUntilNs) continue;
        const std::string& name = trace.texts[span->name];
        const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
        if (isDataLoader(name)) {
            mark.loads = true;
            loadingUntilNs = span->endNs();
        } else if (span->kind != Kind::Runtime || has("Launch") || has("Memcpy")) {
            ++mark.calls;
        }
    }
}

void countCalls(const Trace& trace, Mark& mark) {
    for (const Track& track : trace.tracks) {
        if (track.type == Track::Type::Thread && track.process == mark.step.process) countCalls(trace, track, mark);
    }
}

std::map<std::string, std::map<std::int64_t, Range>> marksByProcess(const Trace& trace) {
    std::map<std::string, std::map<std::int64_t, Range>> marks;
    for (const Track& track : trace.tracks) {
        for (const Span& span : track.spans) {
            if (span.kind != Kind::Step || span.durationNs == 0 || span.continues) continue;
            const std::string_view name = trace.texts[span.name];
            marks[track.process].try_emplace(integerOf(name.substr(name.find('#') + 1)).value_or(0), Range::of(span));
        }
    }
    return marks;
}

/// The fewest calls of the marks that are surely the loop's: the inner ones, or else the fuller one, or else all calls.
std::int64_t usualCalls(const Trace& trace, const std::vector<Mark>& marks) {
    if (marks.size() > 2)
        return std::ranges::min(std::span(marks).subspan(1, marks.size() - 2), {}, &Mark::calls).calls;
    Mark whole{{.range = {}, .process = marks.front().step.process}};
    if (marks.size() == 1 && marks.front().calls == 0) countCalls(trace, whole);
    return std::max({whole.calls, marks.front().calls, marks.back().calls});
}

void addSteps(const Trace& trace, const std::vector<Mark>& marks, std::vector<Step>& steps) {
    std::vector<std::int64_t> lengths(marks.size());
    std::ranges::transform(marks, lengths.begin(), [](const Mark& mark) { return mark.step.range.lengthNs(); });
    std::ranges::sort(lengths);
    const std::int64_t usual = usualCalls(trace, marks);
    for (const Mark& mark : marks) {
        const bool isShort = kTimesShorter * mark.step.range.lengthNs() < lengths[lengths.size() / 2];
        // A loop may have steps that call nothing of torch's. Then only its length tells an empty mark.
        const bool isBlank = mark.calls == 0 && (usual > 0 || isShort);
        // Before the first step or after the last, a loop may start its loader or find that it has no more.
        const bool isAtEnd = &mark == &marks.front() || &mark == &marks.back();
        const bool onlyLoads =
            isAtEnd && (mark.loads || isShort) && usual > 0 && mark.calls <= std::min(usual / 2, kMostCallsOfLoading);
        if (!isBlank && !onlyLoads) steps.push_back(mark.step);
    }
}

}  // namespace

std::vector<Step> findSteps(const Trace& trace) {
    std::vector<Step> steps;
    for (const auto& [process, ranges] : marksByProcess(trace)) {
        std::vector<Mark> marks;
        for (const auto& [number, range] : ranges)
            countCalls(trace, marks.emplace_back(Mark{{number, range, process}}));
        addSteps(trace, marks, steps);
    }
    return steps;
}

}  // namespace gfnprof::trace
