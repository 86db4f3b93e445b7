#include "trace/call_tree.h"

#include <unordered_map>

#include "trace/costs.h"

namespace gfnprof::trace {

std::vector<CallNode> callTree(const Trace& trace, Range range) {
    std::vector<CallNode> nodes(1);
    std::unordered_map<std::uint64_t, std::uint32_t> childByName;
    for (const Track& thread : trace.tracks) {
        if (thread.type != Track::Type::Thread) continue;
        const Costs costs(thread, range);
        std::vector<std::uint32_t> nodeOf(thread.spans.size());
        for (std::size_t index = 0; index < thread.spans.size(); ++index) {
            const Span& span = thread.spans[index];
            if (!range.touches(span)) continue;
            const std::uint32_t parent = nodeOf[index] = span.parent >= 0 ? nodeOf[span.parent] : 0;
            if (!span.absorbed) {
                const std::uint64_t key = (std::uint64_t{parent} << 32U) | (span.kind == Kind::Step ? 0 : span.name);
                const auto [entry, isNew] = childByName.try_emplace(key, nodes.size());
                if (isNew) {
                    nodes[parent].children.push_back(nodes.size());
                    nodes.push_back({rowName(trace, span), parent});
                }
                CallNode& node = nodes[nodeOf[index] = entry->second];
                ++node.calls;
                node.totalUs += static_cast<double>(range.overlapNs(span)) / 1000;
                node.deviceUs += costs.deviceNs.totalOf(index) / 1000;
            }
            nodes[nodeOf[index]].selfUs += static_cast<double>(costs.selfNs[index]) / 1000;
        }
    }
    for (const std::size_t child : nodes[0].children) {
        nodes[0].totalUs += nodes[child].totalUs;
        nodes[0].deviceUs += nodes[child].deviceUs;
    }
    for (CallNode& node : nodes) {
        std::ranges::stable_sort(node.children,
                                 [&](std::size_t a, std::size_t b) { return nodes[a].totalUs > nodes[b].totalUs; });
    }
    return nodes;
}

}  // namespace gfnprof::trace
