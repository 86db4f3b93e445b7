#pragma once

// How the time of each GPU divides into work and idleness.

#include <string>
#include <vector>

#include "trace/device_work.h"

namespace gfnprof::trace {

/// What the CPU was doing while a GPU waited for it.
struct IdleCause {
    enum class Source : std::uint8_t { DataLoader, OwnCode, Operator, Launching, Unknown };

    std::string name;
    Source source = Source::Unknown;
    double us = 0;
    Range longest{0, 0};  ///< The longest stretch of it.
};

/// Compute, the two exposed parts and the three kinds of idleness add up to the span.
struct GpuTime {
    std::optional<std::int64_t> rank;
    std::string device;  ///< Its number, as the file has it.
    std::string name;
    double spanUs = 0;  ///< From its first work to its last, in each cycle.
    double computeUs = 0;
    double communicationUs = 0;
    double exposedCommunicationUs = 0;  ///< While nothing computes.
    double exposedCopyUs = 0;           ///< While nothing computes or communicates.
    double idleHostUs = 0;              ///< Gaps whose next work was launched after they began.
    double idleBetweenKernelsUs = 0;    ///< The other gaps under 30 µs.
    double idleOtherUs = 0;
    std::vector<IdleCause> causes;  ///< These add up to `idleHostUs`. The largest comes first.
    Range longestOtherGap{0, 0};

    double idleUs() const { return idleHostUs + idleBetweenKernelsUs + idleOtherUs; }
};

/// Has an entry for each device with some of the part's work. Whatever else runs between its first work and its last
/// counts too, since the device is not idle then.
std::vector<GpuTime> gpuTimes(const Trace& trace, Part part = {});

}  // namespace gfnprof::trace
