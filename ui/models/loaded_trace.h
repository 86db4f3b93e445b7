#pragma once

#include <vector>

#include "trace/memory.h"
#include "trace/trace.h"

namespace gfnprof::ui {

/// A trace with what its views need, all made off the UI thread.
struct LoadedTrace {
    /// The spans of one track at one depth, in order of time.
    using Lane = std::vector<std::uint32_t>;
    /// Deeper calls are in the tables, and not on the timeline.
    static constexpr std::size_t kMaxLanes = 64;

    explicit LoadedTrace(trace::Trace read);

    trace::Trace trace;
    std::vector<std::vector<Lane>> lanes;  ///< By track.
    std::vector<trace::MemoryCurve> memory;
};

}  // namespace gfnprof::ui
