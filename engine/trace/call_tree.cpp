#include "trace/call_tree.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace gfnprof::trace {
namespace {

bool contains(const Span& outer, const Span& inner) {
    return outer.thread == inner.thread && inner.startNs < outer.endNs() && inner.endNs() <= outer.endNs();
}

}  // namespace

std::vector<Call> buildCallTree(std::vector<Span> spans) {
    std::ranges::stable_sort(spans, {},
                             [](const Span& span) { return std::tuple(span.thread, span.startNs, -span.durationNs); });
    std::vector<Call> calls;
    calls.reserve(spans.size());
    std::vector<std::size_t> open;
    for (Span& span : spans) {
        while (!open.empty() && !contains(calls[open.back()].span, span)) open.pop_back();
        if (!open.empty()) calls[open.back()].children.push_back(calls.size());
        open.push_back(calls.size());
        calls.push_back({std::move(span), {}});
    }
    return calls;
}

}  // namespace gfnprof::trace
