#include "models/call_search.h"

#include "models/shown_run.h"

namespace gfnprof::ui {

CallSearch::CallSearch(const LoadedTrace& loaded, const QString& text) {
    const trace::Trace& trace = loaded.trace;
    std::vector<bool> matches(trace.texts.size());
    for (trace::TextId id = 0; id < matches.size(); ++id)
        matches[id] = qt(trace.texts[id]).contains(text, Qt::CaseInsensitive);
    for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
        const std::vector<trace::Span>& spans = trace.tracks[track].spans;
        std::vector<LoadedTrace::Lane>& own = lanes.emplace_back(loaded.lanes[track].size());
        const auto earlier = std::ssize(calls);
        for (std::int32_t index = 0; index < std::ssize(spans); ++index) {
            const std::size_t lane = loaded.laneOfSpan[track][index];
            if (!matches[spans[index].name] || lane == LoadedTrace::kMaxLanes) continue;
            own[lane].push_back(index);
            calls.push_back({track, index});
        }
        std::ranges::inplace_merge(calls, calls.begin() + earlier, {},
                                   [&](trace::SpanRef call) { return trace[call].startNs; });
    }
}

}  // namespace gfnprof::ui
