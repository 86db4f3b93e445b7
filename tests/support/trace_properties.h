#pragma once

#include <cmath>
#include <string>

#include "base/utf8.h"
#include "support/trace_helpers.h"
#include "trace/call_tree.h"
#include "trace/costs.h"
#include "trace/gpu_time.h"
#include "trace/kernel_table.h"
#include "trace/memory.h"
#include "trace/operator_table.h"

namespace gfnprof::test {

inline std::string brokenGpuProperty(const trace::Trace& trace, trace::Part part) {
    const std::vector<trace::DeviceWork> work = trace::deviceWork(trace, part);
    const auto differ = [](double a, double b) { return !(std::abs(a - b) <= 1e-6 + (1e-9 * std::abs(b))); };
    for (const trace::GpuTime& gpu : trace::gpuTimes(trace, part)) {
        double causesUs = 0;
        for (const trace::IdleCause& cause : gpu.causes) causesUs += cause.us;
        if (differ(causesUs, gpu.idleHostUs)) return "the causes do not sum to the wait for the CPU";
        if (differ(gpu.computeUs + gpu.exposedCommunicationUs + gpu.exposedCopyUs + gpu.idleUs(), gpu.spanUs))
            return "a GPU's split does not sum to its span";
    }
    trace::KernelTable table;
    table.add(trace, work);
    double kernelsUs = 0;
    for (const trace::Kernel& kernel : table.kernels) kernelsUs += kernel.totalUs;
    double operatorsUs = 0;
    for (const trace::Operator& row : trace::operatorTable(trace, trace::Grouping::Name, part))
        operatorsUs += row.selfDeviceUs;
    // An operator's sum stops growing at 4·10¹⁸ ns.
    if (kernelsUs < 4e15 && differ(operatorsUs, kernelsUs)) return "the operators' GPU time is not the kernels'";
    for (const trace::Calls calls : {trace::Calls::Operators, trace::Calls::AllCode}) {
        if (differ(trace::kernelTree(trace, work, calls).front().totalUs, kernelsUs))
            return "the kernel tree does not sum to the kernels";
    }
    return {};
}

/// What must hold of every trace, however damaged its file was. Returns the first thing that does not, or nothing.
inline std::string brokenProperty(const trace::Trace& trace, trace::Part part = {}) {
    const trace::Range range = part.range;
    double rootsUs = 0;
    for (const trace::Track& track : trace.tracks) {
        if (track.type != trace::Track::Type::Thread) continue;
        for (const std::int64_t selfNs : trace::Costs(trace, track, part).selfNs) {
            if (selfNs < 0) return "a self time is negative";
        }
        for (const trace::Span& span : track.spans)
            rootsUs += span.parent < 0 ? static_cast<double>(range.overlapNs(span)) / 1000 : 0;
    }
    const auto isWhole = [&](double sumUs) { return std::abs(sumUs - rootsUs) <= 1e-9 * rootsUs; };
    using enum trace::Grouping;
    for (const trace::Grouping grouping : {Name, Shape, Module, Stack, Phase}) {
        std::vector<trace::Operator> table = trace::operatorTable(trace, grouping, part);
        if (!isWhole(trace::totalSelfCpuUs(table))) return "a table's self times do not sum to the roots' durations";
        for (trace::Operator& row : table) {
            if (utf8::mend(row.name)) return "a name is not UTF-8";
        }
    }
    double treeUs = 0;
    for (const trace::CallNode& node : trace::callTree(trace, part)) treeUs += node.selfUs;
    if (!isWhole(treeUs)) return "the call tree's self times do not sum to the roots' durations";
    for (const trace::MemoryCurve& curve : trace::memoryCurves(trace)) {
        if (curve.bytes.at(curve.peak) != std::ranges::max(curve.bytes)) return "a peak is none";
    }
    return brokenGpuProperty(trace, part);
}

}  // namespace gfnprof::test
