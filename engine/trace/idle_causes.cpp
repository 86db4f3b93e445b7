#include "trace/idle_causes.h"

#include "trace/frame_names.h"
#include "trace/groups.h"

namespace gfnprof::trace {
namespace {

using Source = IdleCause::Source;

/// The thread that marks the steps, or else the one with the most calls, among those of a process.
std::int32_t mainThreadBeside(const Trace& trace, std::int32_t track) {
    std::pair<bool, std::size_t> best{false, 0};
    std::int32_t main = track;
    for (std::int32_t index = 0; index < std::ssize(trace.tracks); ++index) {
        const Track& thread = trace.tracks[index];
        if (thread.type != Track::Type::Thread || thread.process != trace.tracks[track].process) continue;
        const std::pair rank(std::ranges::find(thread.spans, Kind::Step, &Span::kind) != thread.spans.end(),
                             thread.spans.size());
        if (rank > best) main = index;
        best = std::max(best, rank);
    }
    return main;
}

}  // namespace

/// `activityOf(span, outer)` gives what is done in a span whose caller does `outer`.
template <typename Name>
Activities::History Activities::historyOf(const Track& track, const Name& activityOf) {
    History history{{Range().beginNs, {}}};
    const auto change = [&](std::int64_t timeNs, Activity activity) {
        if (activity != history.back().second) history.emplace_back(std::max(timeNs, history.back().first), activity);
    };
    std::vector<std::pair<std::int64_t, Activity>> open{{Range().endNs, {}}};
    const auto closeUntil = [&](std::int64_t timeNs) {
        for (; open.size() > 1 && open.back().first <= timeNs; open.pop_back())
            change(open.back().first, open[open.size() - 2].second);
    };
    for (const Span& span : track.spans) {
        closeUntil(span.startNs);
        open.emplace_back(span.endNs(), activityOf(span, open.back().second));
        change(span.startNs, open.back().second);
    }
    closeUntil(Range().endNs);
    return history;
}

const Activities::Thread& Activities::threadOf(std::int32_t track) {
    const auto [entry, isNew] = threads_.try_emplace(track);
    if (!isNew) return entry->second;
    entry->second.calls = historyOf(trace_->tracks[track], [&](const Span& span, Activity outer) -> Activity {
        const std::string& name = trace_->texts[span.name];
        if (isDataLoader(name)) return {names_.idOf("the DataLoader"), Source::DataLoader};
        if (span.kind == Kind::Step || outer.source == Source::DataLoader || outer.source == Source::OwnCode)
            return outer;
        if (const std::string_view phase = phaseOf(*trace_, span); !phase.empty())
            return {names_.idOf(phase), Source::OwnCode};
        return outer.source == Source::Operator ? outer : Activity{names_.idOf(name), Source::Operator};
    });
    static const Track none;
    const Track* frames = framesBeside(*trace_, trace_->tracks[track]);
    std::vector<std::optional<TextId>> titles(frames != nullptr ? trace_->texts.size() : 0);
    entry->second.functions = historyOf(frames != nullptr ? *frames : none, [&](const Span& span, Activity outer) {
        std::optional<TextId>& title = titles[span.name];
        if (!title) {
            const CodeFrame frame = frameNamed(trace_->texts[span.name]);
            title = frame.isOwn ? names_.idOf(titleOf(frame)) : 0;
        }
        return *title != 0 ? Activity{*title, Source::OwnCode} : outer;
    });
    return entry->second;
}

Activities::Activity Activities::activityIn(const Thread& thread, Range& stretch) {
    const auto lookUp = [&](const History& history) {
        const auto later = std::ranges::upper_bound(history, stretch.beginNs, {}, &History::value_type::first);
        if (later != history.end()) stretch.endNs = std::min(stretch.endNs, later->first);
        return std::prev(later)->second;
    };
    const Activity call = lookUp(thread.calls);
    if (call.source == Source::DataLoader) return call;
    const Activity function = lookUp(thread.functions);
    if (function.name == 0) return call;
    if (call.source != Source::OwnCode) return function;
    return {names_.idOf(names_[function.name] + " in " + names_[call.name]), Source::OwnCode};
}

std::vector<IdleCause> Activities::during(const std::vector<HostGap>& gaps) {
    std::map<std::pair<TextId, Source>, IdleCause> causes;
    std::pair<Activity, Range> last{{}, {0, 0}};
    const auto add = [&](Activity activity, Range stretch) {
        IdleCause& cause = causes[{activity.name, activity.source}];
        cause.us += static_cast<double>(stretch.lengthNs()) / 1000;
        if (last.first == activity && last.second.endNs == stretch.beginNs) stretch.beginNs = last.second.beginNs;
        last = {activity, stretch};
        cause.longest = std::ranges::max(cause.longest, stretch, {}, &Range::lengthNs);
    };
    std::map<std::int32_t, std::int32_t> mainThreads;
    for (const HostGap& gap : gaps) {
        const auto [main, isNew] = mainThreads.try_emplace(gap.launch.track);
        if (isNew) main->second = mainThreadBeside(*trace_, gap.launch.track);
        // The two clocks can differ by enough that a kernel seems to begin before its launch.
        const std::int64_t launchNs = std::min((*trace_)[gap.launch].startNs, gap.time.endNs);
        for (Range stretch{gap.time.beginNs, launchNs}; stretch.lengthNs() > 0; stretch = {stretch.endNs, launchNs}) {
            Activity activity = activityIn(threadOf(gap.launch.track), stretch);
            // Autograd's thread has nothing to do until the main thread calls backward().
            if (activity.source == Source::Unknown) activity = activityIn(threadOf(main->second), stretch);
            add(activity, stretch);
        }
        if (launchNs < gap.time.endNs)
            add({names_.idOf("launching with " + trace_->nameOf(gap.launch)), Source::Launching},
                {launchNs, gap.time.endNs});
    }
    std::vector<IdleCause> sorted;
    for (auto& [key, cause] : causes) {
        cause.source = key.second;
        cause.name = cause.source == Source::Unknown ? "code between operators" : names_[key.first];
        sorted.push_back(std::move(cause));
    }
    std::ranges::stable_sort(sorted, std::greater(), &IdleCause::us);
    return sorted;
}

}  // namespace gfnprof::trace
