#include "trace/call_tree.h"

#include <optional>
#include <set>

#include "trace/costs.h"
#include "trace/frame_names.h"

namespace gfnprof::trace {
namespace {

/// The calls whose nodes are asked for, and those nodes once a tree is built.
using NodesOfCalls = std::unordered_map<const Span*, std::uint32_t>;

void noteNode(NodesOfCalls& asked, const Span& span, std::uint32_t node) {
    if (asked.empty()) return;
    if (const auto entry = asked.find(&span); entry != asked.end()) entry->second = node;
}

/// Nests the frames and the operators of each thread by their times.
class FrameMerger {
public:
    FrameMerger(const Trace& trace, bool ownOnly, Part part, NodesOfCalls& asked)
        : trace_(&trace),
          ownOnly_(ownOnly),
          part_(part),
          range_(part.range),
          asked_(&asked),
          frames_(trace.texts.size()) {}

    void addThread(std::size_t owner) {
        std::vector<Call> calls;
        for (const Track& track : trace_->tracks) {
            if (track.owner == owner && (track.type == Track::Type::Thread || track.type == Track::Type::Frames))
                addCalls(calls, track);
        }
        std::ranges::stable_sort(calls, {}, [](const Call& call) {
            return std::tuple(call.span->startNs, -call.span->durationNs, call.span->kind != Kind::Frame);
        });
        open_.clear();
        for (const Call& call : calls) add(call);
    }

    std::vector<CallNode> finish() && { return std::move(builder_).finish(); }

private:
    struct Call {
        const Span* span;
        double deviceUs;
    };
    struct OpenCall {
        std::int64_t endNs;
        std::uint32_t node;
    };

    /// An annotation begins in one function and ends in another, so it has no place among them.
    void addCalls(std::vector<Call>& calls, const Track& track) const {
        const std::vector<std::int64_t> launchedNs = deviceNsIn(*trace_, track, part_);
        for (std::size_t index = 0; index < track.spans.size(); ++index) {
            const Span& span = track.spans[index];
            const double deviceUs = launchedNs.empty() ? 0 : static_cast<double>(launchedNs[index]) / 1000;
            if (span.kind != Kind::Annotation && span.kind != Kind::Step && (range_.touches(span) || deviceUs > 0))
                calls.push_back({&span, deviceUs});
        }
    }

    /// Is empty for a call that counts with its caller.
    std::string nameOf(const Span& span) {
        const std::string& name = trace_->texts[span.name];
        if (span.kind != Kind::Frame) return ownOnly_ || span.absorbed ? "" : name;
        std::optional<std::string>& title = frames_[span.name];
        if (!title) {
            const CodeFrame frame = frameNamed(name);
            title = (ownOnly_ && !frame.isOwn) || name.starts_with("<built-in") ? "" : titleOf(frame);
        }
        return *title;
    }

    void add(const Call& call) {
        while (!open_.empty() && open_.back().endNs <= call.span->startNs) open_.pop_back();
        std::uint32_t node = open_.empty() ? 0 : open_.back().node;
        if (const std::string name = nameOf(*call.span); !name.empty() && open_.size() < kMaxCallDepth) {
            Span inside = *call.span;
            if (!open_.empty()) inside.durationNs = std::min(inside.durationNs, open_.back().endNs - inside.startNs);
            const double microseconds = static_cast<double>(range_.overlapNs(inside)) / 1000;
            if (node != 0) builder_[node].selfUs -= microseconds;
            node = builder_.childOf(node, inside.name, name);
            if (!inside.continues || builder_[node].calls == 0) ++builder_[node].calls;
            builder_[node].selfUs += microseconds;
            builder_[node].totalUs += microseconds;
            open_.push_back({inside.endNs(), node});
        }
        noteNode(*asked_, *call.span, node);
        for (std::size_t above = node; above != 0 && call.deviceUs > 0; above = builder_[above].parent)
            builder_[above].deviceUs += call.deviceUs;
    }

    const Trace* trace_;
    bool ownOnly_;
    Part part_;
    Range range_;
    NodesOfCalls* asked_;
    std::vector<std::optional<std::string>> frames_;  ///< The titles by name.
    std::vector<OpenCall> open_;
    CallTreeBuilder builder_;
};

std::vector<CallNode> treeOfOperators(const Trace& trace, Part part, NodesOfCalls& asked) {
    CallTreeBuilder builder;
    for (const Track& thread : trace.tracks) {
        if (thread.type != Track::Type::Thread) continue;
        const Costs costs(trace, thread, part);
        std::vector<std::uint32_t> nodeOf(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            if (!costs.counts(index)) continue;
            const std::uint32_t parent = nodeOf[index] = span.parent >= 0 ? nodeOf[span.parent] : 0;
            if (!span.absorbed && !builder.isAtLimit(parent)) {
                nodeOf[index] = builder.childOf(parent, span.kind == Kind::Step ? 0 : span.name, rowName(trace, span));
                CallNode& node = builder[nodeOf[index]];
                if (!span.continues || node.calls == 0) ++node.calls;
                node.totalUs += static_cast<double>(part.range.overlapNs(span)) / 1000;
                node.deviceUs += costs.deviceNs.totalOf(index) / 1000;
            }
            builder[nodeOf[index]].selfUs += static_cast<double>(costs.selfNs[index]) / 1000;
            noteNode(asked, span, nodeOf[index]);
        }
    }
    return std::move(builder).finish();
}

std::vector<CallNode> treeWithFrames(const Trace& trace, bool ownOnly, Part part, NodesOfCalls& asked) {
    FrameMerger merger(trace, ownOnly, part, asked);
    std::set<std::size_t> owners;
    for (const Track& track : trace.tracks) owners.insert(track.owner);
    for (const std::size_t owner : owners) merger.addThread(owner);
    return std::move(merger).finish();
}

}  // namespace

std::uint32_t CallTreeBuilder::childOf(std::uint32_t parent, TextId key, const std::string& name) {
    const auto [entry, isNew] = childByName_.try_emplace((std::uint64_t{parent} << 32U) | key, nodes_.size());
    if (isNew) {
        nodes_[parent].children.push_back(nodes_.size());
        nodes_.push_back({name, parent});
        depths_.push_back(depths_[parent] + 1);
    }
    return entry->second;
}

std::vector<CallNode> CallTreeBuilder::finish() && {
    for (const std::size_t child : nodes_[0].children) {
        nodes_[0].totalUs += nodes_[child].totalUs;
        nodes_[0].deviceUs += nodes_[child].deviceUs;
    }
    for (CallNode& node : nodes_)
        std::ranges::stable_sort(node.children, std::greater(),
                                 [&](std::size_t child) { return nodes_[child].totalUs; });
    return std::move(nodes_);
}

std::vector<CallNode> callTree(const Trace& trace, Part part) {
    NodesOfCalls none;
    return treeOfOperators(trace, part, none);
}

std::vector<CallNode> callTreeWithFrames(const Trace& trace, bool ownOnly, Part part) {
    NodesOfCalls none;
    return treeWithFrames(trace, ownOnly, part, none);
}

std::vector<CallNode> kernelTree(const Trace& trace, const std::vector<DeviceWork>& work, Calls calls) {
    NodesOfCalls launchers;
    for (const DeviceWork& each : work) {
        if (each.launch.owner) launchers[&trace[launcherOf(trace, each.launch)]] = 0;
    }
    const std::vector<CallNode> paths = calls == Calls::Operators
                                            ? treeOfOperators(trace, {}, launchers)
                                            : treeWithFrames(trace, calls == Calls::OwnCode, {}, launchers);
    CallTreeBuilder builder;
    Texts names;
    std::map<std::pair<std::size_t, TextId>, std::uint32_t> leaves;
    for (const DeviceWork& each : work) {
        const std::size_t from = each.launch.owner ? launchers[&trace[launcherOf(trace, each.launch)]] : 0;
        const auto [leaf, isNew] = leaves.try_emplace({from, trace[each.place].name}, 0);
        if (isNew) {
            std::vector<const std::string*> path{&trace.nameOf(each.place)};
            for (std::size_t node = from; node != 0; node = paths[node].parent) path.push_back(&paths[node].name);
            std::ranges::reverse(path);
            for (const std::string* name : path) leaf->second = builder.childOf(leaf->second, names.idOf(*name), *name);
        }
        const double us = static_cast<double>(each.time.lengthNs()) / 1000;
        builder[leaf->second].selfUs += us;
        for (std::size_t node = leaf->second; node != 0; node = builder[node].parent) {
            ++builder[node].calls;
            builder[node].totalUs += us;
        }
    }
    return std::move(builder).finish();
}

}  // namespace gfnprof::trace
