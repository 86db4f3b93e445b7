#include "trace/call_tree.h"

#include <optional>
#include <set>

#include "trace/costs.h"
#include "trace/frame_names.h"

namespace gfnprof::trace {
namespace {

/// Nests the frames and the operators of each thread by their times.
class FrameMerger {
public:
    FrameMerger(const Trace& trace, bool ownOnly, Range range)
        : trace_(&trace), ownOnly_(ownOnly), range_(range), frames_(trace.texts.size()) {}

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
        for (std::size_t index = 0; index < track.spans.size(); ++index) {
            const Span& span = track.spans[index];
            if (span.kind == Kind::Annotation || span.kind == Kind::Step || !range_.touches(span)) continue;
            const bool launches = !track.deviceNs.empty() && range_.contains(span.startNs);
            calls.push_back({&span, launches ? static_cast<double>(track.deviceNs[index]) / 1000 : 0});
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
            ++builder_[node].calls;
            builder_[node].selfUs += microseconds;
            builder_[node].totalUs += microseconds;
            open_.push_back({inside.endNs(), node});
        }
        for (std::size_t above = node; above != 0 && call.deviceUs > 0; above = builder_[above].parent)
            builder_[above].deviceUs += call.deviceUs;
    }

    const Trace* trace_;
    bool ownOnly_;
    Range range_;
    std::vector<std::optional<std::string>> frames_;  ///< The titles by name.
    std::vector<OpenCall> open_;
    CallTreeBuilder builder_;
};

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

std::vector<CallNode> callTree(const Trace& trace, Range range) {
    CallTreeBuilder builder;
    for (const Track& thread : trace.tracks) {
        if (thread.type != Track::Type::Thread) continue;
        const Costs costs(thread, range);
        std::vector<std::uint32_t> nodeOf(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            if (!range.touches(span)) continue;
            const std::uint32_t parent = nodeOf[index] = span.parent >= 0 ? nodeOf[span.parent] : 0;
            if (!span.absorbed && !builder.isAtLimit(parent)) {
                nodeOf[index] = builder.childOf(parent, span.kind == Kind::Step ? 0 : span.name, rowName(trace, span));
                CallNode& node = builder[nodeOf[index]];
                ++node.calls;
                node.totalUs += static_cast<double>(range.overlapNs(span)) / 1000;
                node.deviceUs += costs.deviceNs.totalOf(index) / 1000;
            }
            builder[nodeOf[index]].selfUs += static_cast<double>(costs.selfNs[index]) / 1000;
        }
    }
    return std::move(builder).finish();
}

std::vector<CallNode> callTreeWithFrames(const Trace& trace, bool ownOnly, Range range) {
    FrameMerger merger(trace, ownOnly, range);
    std::set<std::size_t> owners;
    for (const Track& track : trace.tracks) owners.insert(track.owner);
    for (const std::size_t owner : owners) merger.addThread(owner);
    return std::move(merger).finish();
}

}  // namespace gfnprof::trace
