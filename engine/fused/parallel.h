#pragma once

#include <omp.h>

#include <algorithm>

#include "fused/table.h"

namespace gfnprof::fused {

/// Less work than this for a thread, in nanoseconds, is not worth waking it for.
inline constexpr double kMinNanosPerThread = 4000;

/// Calls `body(part)` on disjoint parts of `range`, in LibTorch's OpenMP pool and with its number of threads. Parts
/// begin a multiple of `granule` into the range. `nanos` is roughly what the whole takes. `body` must not throw.
template <typename Body>
void parallelFor(Range range, double nanos, Index granule, const Body& body) {
    const Index granules = (range.size() + granule - 1) / granule;
    const Index useful = std::min(granules, static_cast<Index>(nanos / kMinNanosPerThread));
    if (useful < 2 || omp_get_max_threads() == 1 || omp_in_parallel() != 0) {
        if (range.size() > 0) body(range);
        return;
    }
    // The team always has its full size, since OpenMP ends the threads that a smaller one leaves out.
#pragma omp parallel default(shared)
    {
        const Index parts = std::min<Index>(useful, omp_get_num_threads());
        const Index part = omp_get_thread_num();
        const auto boundary = [&](Index index) {
            return std::min(range.end, range.begin + (granules * index / parts * granule));
        };
        if (part < parts) body(Range{boundary(part), boundary(part + 1)});
    }
}

/// Calls `body(index)` for each index of the range, each of which takes about `nanosEach`.
template <typename Body>
void forEach(Range range, double nanosEach, const Body& body) {
    parallelFor(range, nanosEach * static_cast<double>(range.size()), 1, [&](Range part) {
        for (Index index = part.begin; index < part.end; ++index) body(index);
    });
}

}  // namespace gfnprof::fused
