#pragma once

#include <string>
#include <vector>

#include "trace/trace.h"

namespace gfnprof::trace {

/// The tensor memory in use on one device after each allocation and release.
struct MemoryCurve {
    std::string device;
    /// Whether it includes what was in use before the recording began. The CPU's allocator does not know that.
    bool absolute = false;
    std::vector<std::int64_t> timeNs;
    std::vector<double> bytes;
    std::size_t peak = 0;   ///< An index.
    std::string peakOwner;  ///< The operator that reached the peak, if one did.
    SpanRef peakCall;
    std::int64_t allocations = 0;
};

std::vector<MemoryCurve> memoryCurves(const Trace& trace);

}  // namespace gfnprof::trace
