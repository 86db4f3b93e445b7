#include "trace/groups.h"

#include <unordered_map>

namespace gfnprof::trace {
namespace {

constexpr int kStackFrames = 5;
constexpr std::string_view kCalledFrom = " < ";
/// Bounds the work on a trace of absurd depth.
constexpr int kMaxFramesVisited = 500;

/// From "innermost;caller;...".
std::string shortStack(std::string_view frames) {
    std::string text;
    for (int count = 0; count < kStackFrames && !frames.empty(); ++count) {
        const std::string_view frame = frames.substr(0, frames.find(';'));
        (text += count > 0 ? kCalledFrom : "") += frame;
        frames.remove_prefix(std::min(frames.size(), frame.size() + 1));
    }
    return text;
}

std::string stackAt(const Trace& trace, const Track& frames, std::int32_t index) {
    std::string text;
    for (int count = 0, visited = 0; index >= 0 && count < kStackFrames && visited < kMaxFramesVisited; ++visited) {
        const Span& frame = frames.spans[index];
        const std::string& name = trace.texts[frame.name];
        if (frame.kind == Kind::Frame && !name.starts_with("<built-in"))
            (text += count++ > 0 ? kCalledFrom : "") += name;
        index = frame.parent;
    }
    return text;
}

std::string moduleAt(const Trace& trace, const Track& frames, std::int32_t index) {
    std::string path;
    for (int visited = 0; index >= 0 && visited < kMaxFramesVisited; ++visited) {
        const Span& frame = frames.spans[index];
        const std::string& name = trace.texts[frame.name];
        // gfnprof's own modules are named by their whole path.
        if (frame.kind == Kind::Module && !path.starts_with(name + "."))
            path.insert(0, path.empty() ? name : name + "/");
        index = frame.parent;
    }
    return path;
}

/// By the innermost frame that holds each call.
void groupByFrames(const Trace& trace, const Track& thread, const Track& frames, Grouping grouping, Texts& names,
                   std::vector<TextId>& groups) {
    std::unordered_map<std::int32_t, TextId> known{{-1, 0}};
    std::size_t next = 0;
    std::int32_t open = -1;
    for (std::size_t index = 0; index < thread.spans.size(); ++index) {
        const Span& span = thread.spans[index];
        for (; next < frames.spans.size() && frames.spans[next].startNs <= span.startNs; ++next)
            open = static_cast<std::int32_t>(next);
        while (open >= 0 && frames.spans[open].endNs() <= span.startNs) open = frames.spans[open].parent;
        // An annotation begins inside the function that opens it, and outlasts that.
        std::int32_t holder = open;
        for (int visited = 0; holder >= 0 && frames.spans[holder].endNs() < span.endNs(); ++visited)
            holder = visited < kMaxFramesVisited ? frames.spans[holder].parent : -1;
        const auto [entry, isNew] = known.try_emplace(holder, 0);
        if (isNew)
            entry->second = names.idOf((grouping == Grouping::Stack ? stackAt : moduleAt)(trace, frames, holder));
        if (entry->second != 0) groups[index] = entry->second;
    }
}

void groupByOwnFields(const Trace& trace, const Track& thread, Grouping grouping, Texts& names,
                      std::vector<TextId>& groups) {
    std::unordered_map<TextId, TextId> known{{0, 0}};
    for (std::size_t index = 0; index < thread.spans.size(); ++index) {
        const Span& span = thread.spans[index];
        TextId field = grouping == Grouping::Stack ? span.stack : span.module;
        if (grouping == Grouping::Shape) field = trace.inputs[span.inputs].shapes;
        const auto [entry, isNew] = known.try_emplace(field, 0);
        if (isNew)
            entry->second =
                names.idOf(grouping == Grouping::Stack ? shortStack(trace.texts[field]) : trace.texts[field]);
        const bool inherits = field == 0 && grouping != Grouping::Shape && span.parent >= 0;
        groups[index] = inherits ? groups[span.parent] : entry->second;
    }
}

void groupByPhase(const Trace& trace, const Track& thread, Texts& names, std::vector<TextId>& groups) {
    for (std::size_t index = 0; index < thread.spans.size(); ++index) {
        const Span& span = thread.spans[index];
        groups[index] = span.parent >= 0 ? groups[span.parent] : 0;
        if (groups[index] == 0) groups[index] = names.idOf(phaseOf(trace, span));
    }
}

void followSequenceNumbers(const Trace& trace, Groups& groups) {
    // Operators without a gradient show the number that is next, so the last to show it is the one that took it.
    std::unordered_map<std::uint32_t, TextId> forward;
    for (const bool assigning : {false, true}) {
        for (std::size_t track = 0; track < trace.tracks.size(); ++track) {
            std::vector<TextId>& ids = groups.byTrack[track];
            std::vector<bool> inBackward(ids.size());
            for (std::size_t index = 0; index < ids.size(); ++index) {
                const Span& span = trace.tracks[track].spans[index];
                const bool inside = span.parent >= 0 && inBackward[span.parent];
                inBackward[index] = inside || span.backward;
                const bool numbered = span.link != 0 && span.kind != Kind::Runtime;
                if (!assigning && numbered && !inBackward[index]) forward[span.link] = ids[index];
                if (!assigning || !inBackward[index]) continue;
                const auto origin = span.backward && numbered ? forward.find(span.link) : forward.end();
                if (origin != forward.end()) {
                    ids[index] = origin->second;
                } else if (inside) {
                    ids[index] = ids[span.parent];
                }
            }
        }
    }
}

}  // namespace

std::string_view phaseOf(const Trace& trace, const Span& span) {
    const std::string& name = trace.texts[span.name];
    if (span.backward || name.starts_with("autograd::engine::")) return "backward";
    return span.kind == Kind::Annotation ? std::string_view(name) : std::string_view();
}

const Track* framesBeside(const Trace& trace, const Track& thread) {
    const auto frames = std::ranges::find_if(trace.tracks, [&](const Track& track) {
        return track.type == Track::Type::Frames && track.owner == thread.owner;
    });
    return frames != trace.tracks.end() ? &*frames : nullptr;
}

Groups findGroups(const Trace& trace, Grouping grouping) {
    Groups groups{{}, std::vector<std::vector<TextId>>(trace.tracks.size())};
    if (grouping == Grouping::Name) return groups;
    const bool bySource = grouping == Grouping::Module || grouping == Grouping::Stack;
    for (std::size_t index = 0; index < trace.tracks.size(); ++index) {
        const Track& thread = trace.tracks[index];
        const bool hasShapes = thread.type == Track::Type::Async && grouping == Grouping::Shape;
        if (thread.type != Track::Type::Thread && !hasShapes) continue;
        std::vector<TextId>& ids = groups.byTrack[index];
        ids.resize(thread.spans.size());
        if (grouping == Grouping::Phase) {
            groupByPhase(trace, thread, groups.names, ids);
            continue;
        }
        groupByOwnFields(trace, thread, grouping, groups.names, ids);
        if (const Track* frames = bySource ? framesBeside(trace, thread) : nullptr)
            groupByFrames(trace, thread, *frames, grouping, groups.names, ids);
    }
    if (bySource) followSequenceNumbers(trace, groups);
    return groups;
}

}  // namespace gfnprof::trace
