#pragma once

#include <cmath>
#include <string>

#include "base/utf8.h"
#include "support/trace_helpers.h"
#include "trace/call_tree.h"
#include "trace/costs.h"
#include "trace/memory.h"
#include "trace/operator_table.h"

namespace gfnprof::test {

/// What must hold of every trace, however damaged its file was. Returns the first thing that does not, or nothing.
inline std::string brokenProperty(const trace::Trace& trace, trace::Range range = {}) {
    double rootsUs = 0;
    for (const trace::Track& track : trace.tracks) {
        if (track.type != trace::Track::Type::Thread) continue;
        for (const std::int64_t selfNs : trace::Costs(track, range).selfNs) {
            if (selfNs < 0) return "a self time is negative";
        }
        for (const trace::Span& span : track.spans)
            rootsUs += span.parent < 0 ? static_cast<double>(range.overlapNs(span)) / 1000 : 0;
    }
    const auto isWhole = [&](double sumUs) { return std::abs(sumUs - rootsUs) <= 1e-9 * rootsUs; };
    using enum trace::Grouping;
    for (const trace::Grouping grouping : {Name, Shape, Module, Stack, Phase}) {
        std::vector<trace::Operator> table = trace::operatorTable(trace, grouping, range);
        if (!isWhole(trace::totalSelfCpuUs(table))) return "a table's self times do not sum to the roots' durations";
        for (trace::Operator& row : table) {
            if (utf8::mend(row.name)) return "a name is not UTF-8";
        }
    }
    double treeUs = 0;
    for (const trace::CallNode& node : trace::callTree(trace, range)) treeUs += node.selfUs;
    if (!isWhole(treeUs)) return "the call tree's self times do not sum to the roots' durations";
    for (const trace::MemoryCurve& curve : trace::memoryCurves(trace)) {
        if (curve.bytes.at(curve.peak) != std::ranges::max(curve.bytes)) return "a peak is none";
    }
    return {};
}

}  // namespace gfnprof::test
