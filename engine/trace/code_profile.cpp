#include "trace/code_profile.h"

#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "trace/frame_names.h"

namespace gfnprof::trace {
namespace {

void addSourceText(std::vector<CodeCost>& costs, const CodeProfile& profile) {
    std::map<std::string, std::vector<std::string>> byFile;
    for (CodeCost& cost : costs) {
        const auto [entry, isNew] = byFile.try_emplace(cost.file);
        if (isNew) entry->second = profile.linesOf(cost.file);
        if (cost.line < 1 || cost.line > std::ssize(entry->second)) continue;
        const std::string& line = entry->second[cost.line - 1];
        cost.text = line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
    }
}

/// The thread that makes the most calls is the one that trains. The others would count its time again.
const Track* mainFrames(const Trace& trace) {
    const Track* busiest = nullptr;
    for (const Track& track : trace.tracks) {
        if (track.type == Track::Type::Frames && (busiest == nullptr || track.spans.size() > busiest->spans.size()))
            busiest = &track;
    }
    return busiest;
}

}  // namespace

double CodeProfile::totalMs() const {
    double total = 0;
    for (const CodeStack& stack : stacks) total += stack.ms;
    return total;
}

std::vector<std::string> CodeProfile::linesOf(const std::string& file) const {
    const auto source = std::ranges::find(sources, file, &SourceFile::file);
    return source != sources.end() ? text::split(source->text, '\n') : std::vector<std::string>();
}

std::vector<CodeCost> codeCosts(const CodeProfile& profile, CodeUnit unit, bool ownOnly) {
    std::vector<CodeCost> costs;
    std::vector<std::size_t> costOfFrame;
    std::map<std::tuple<std::string, std::int64_t, std::string>, std::size_t> places;
    for (const CodeFrame& frame : profile.frames) {
        const std::int64_t line = unit == CodeUnit::Line && frame.line > 0 ? frame.line : frame.firstLine;
        const auto [place, isNew] = places.try_emplace({frame.file, line, frame.function}, costs.size());
        if (isNew) costs.push_back({frame.file, line, frame.function});
        costOfFrame.push_back(place->second);
    }
    for (const CodeStack& stack : profile.stacks) {
        std::set<std::size_t> counted;
        for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame) {
            if (ownOnly && !profile.frames[*frame].isOwn) continue;
            CodeCost& cost = costs[costOfFrame[*frame]];
            if (counted.empty()) cost.ms += stack.ms;
            if (counted.insert(costOfFrame[*frame]).second) cost.totalMs += stack.ms;
        }
    }
    std::erase_if(costs, [](const CodeCost& cost) { return cost.totalMs <= 0; });
    std::ranges::stable_sort(costs, std::greater(),
                             [](const CodeCost& cost) { return std::pair(cost.ms, cost.totalMs); });
    if (unit == CodeUnit::Line) addSourceText(costs, profile);
    return costs;
}

std::vector<CallNode> callTree(const CodeProfile& profile, bool ownOnly) {
    CallTreeBuilder builder;
    Texts names;
    for (const CodeStack& stack : profile.stacks) {
        std::uint32_t node = 0;
        for (const std::int64_t index : stack.frames) {
            const CodeFrame& frame = profile.frames[index];
            if ((ownOnly && !frame.isOwn) || builder.isAtLimit(node)) continue;
            const TextId name = names.idOf(titleOf(frame));
            node = builder.childOf(node, name, names[name]);
            builder[node].totalUs += 1000 * stack.ms;
        }
        if (node != 0) builder[node].selfUs += 1000 * stack.ms;
    }
    return std::move(builder).finish();
}

CodeProfile codeOf(const Trace& trace, Range range) {
    const Track* track = mainFrames(trace);
    if (track == nullptr) return {};
    const double steps = trace.stepsIn(range, track->process);
    CodeProfile profile{.iterations = steps >= 1 ? static_cast<std::int64_t>(steps) : 0};
    // One stack stands for each path of calls.
    std::map<std::pair<std::int64_t, TextId>, std::int64_t> stackByPath;
    std::map<TextId, std::int64_t> frameByName;
    std::vector<std::int64_t> stackOfSpan(track->spans.size(), -1);
    for (std::size_t index = 0; index < track->spans.size(); ++index) {
        const Span& span = track->spans[index];
        const std::int64_t caller = stackOfSpan[index] = span.parent >= 0 ? stackOfSpan[span.parent] : -1;
        if (span.kind != Kind::Frame || (caller >= 0 && profile.stacks[caller].frames.size() >= kMaxCallDepth))
            continue;
        const auto [frame, isNewFrame] = frameByName.try_emplace(span.name, std::ssize(profile.frames));
        if (isNewFrame) profile.frames.push_back(frameNamed(trace.texts[span.name]));
        const auto [path, isNewPath] = stackByPath.try_emplace({caller, span.name}, std::ssize(profile.stacks));
        if (isNewPath) {
            CodeStack stack{caller >= 0 ? profile.stacks[caller].frames : std::vector<std::int64_t>()};
            stack.frames.push_back(frame->second);
            profile.stacks.push_back(std::move(stack));
        }
        stackOfSpan[index] = path->second;
        const double ms = static_cast<double>(range.overlapNs(span)) / 1e6 / (steps >= 1 ? steps : 1);
        profile.stacks[path->second].ms += ms;
        if (caller >= 0) profile.stacks[caller].ms -= ms;
    }
    return profile;
}

}  // namespace gfnprof::trace
