#pragma once

#include <memory>
#include <vector>

#include "report/finding.h"
#include "trace/gpu_time.h"
#include "trace/job.h"
#include "trace/memory.h"
#include "trace/ranks.h"

namespace gfnprof::ui {

/// What was opened, with what is said of its ranks together.
struct LoadedJob {
    explicit LoadedJob(trace::Job read);

    trace::Job job;
    std::vector<trace::RankTime> ranks;  ///< These two are empty for one process.
    std::vector<trace::GpuTime> gpus;
    std::vector<report::Finding> findings;
};

/// The trace of one rank with what its views need, all made off the UI thread.
struct LoadedTrace {
    /// Spans of one track that do not overlap, in order of time.
    using Lane = std::vector<std::uint32_t>;
    /// Deeper calls are in the tables, and not on the timeline.
    static constexpr std::size_t kMaxLanes = 64;

    LoadedTrace(std::shared_ptr<const LoadedJob> itsJob, std::size_t rankIndex);

    std::shared_ptr<const LoadedJob> job;
    std::size_t index;
    const trace::Trace& trace;  // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members): it is never assigned
    std::vector<std::vector<Lane>> lanes;               ///< By track.
    std::vector<std::vector<std::uint8_t>> laneOfSpan;  ///< By track. It is `kMaxLanes` for a span without one.
    std::vector<std::uint8_t> hues;                     ///< By name.
    std::vector<trace::MemoryCurve> memory;
};

/// A call's name picks one of this many colours.
inline constexpr int kCallHues = 6;
int hueOfCall(std::string_view name);

}  // namespace gfnprof::ui
