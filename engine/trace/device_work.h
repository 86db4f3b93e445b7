#pragma once

#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

/// A part of a trace. The GPU runs behind the CPU, so the kernels of a step are not those that run during it.
struct Part {
    Range range;
    /// If so, it has what runs on a GPU within the range. If not, it has the whole kernels that are launched in it.
    bool cutsKernels = false;

    bool isWhole() const { return range == Range(); }
};

/// A kernel, a copy or a memset, as far as it lies in a part of the trace.
struct DeviceWork {
    SpanRef place;
    Launch launch;
    Range time;
};

/// The earliest comes first.
std::vector<DeviceWork> deviceWork(const Trace& trace, Part part = {});

/// By span of a thread, the time of the part's kernels that it launched itself. May be empty if there are none.
std::vector<std::int64_t> deviceNsIn(const Trace& trace, const Track& thread, Part part);

/// The operator that launched a kernel, of a launch that has an owner. A graph's replay has none, and then the call
/// into the runtime says more than the phase around it.
inline SpanRef launcherOf(const Trace& trace, const Launch& launch) {
    return launch.call && trace[launch.owner].kind != Kind::Operator ? launch.call : launch.owner;
}

}  // namespace gfnprof::trace
