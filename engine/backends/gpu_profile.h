#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/trace.h"

namespace gfnprof {

/// Decides whether a profile of a GPU can be trusted. Kineto, PyTorch's profiler, tells of its failures only on stderr,
/// and then writes a trace all the same.
class GpuProfileCheck {
public:
    /// Takes a line that the profiled process has printed.
    void noteOutput(std::string_view line);
    /// Gives the reason if the trace lacks its kernels, or some of them.
    std::optional<std::string> whyIncomplete(const trace::Trace& trace) const;

private:
    std::vector<std::string> complaints_;
    std::string loss_;  ///< Is the first line that tells of records that were lost.
};

}  // namespace gfnprof
