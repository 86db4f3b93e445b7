#pragma once

// Work shared between the threads of LibTorch's OpenMP pool, as many as it is set to.

#include <algorithm>

#include "fused/table.h"

namespace gfnprof::fused {

/// Refers to a callable that outlives it, without allocating.
template <typename... Arguments>
class Task {
public:
    template <typename Callable>
    explicit Task(const Callable* callable)
        : callable_(callable), call_([](const void* target, Arguments... arguments) {
              (*static_cast<const Callable*>(target))(arguments...);
          }) {}

    void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

private:
    const void* callable_;
    void (*call_)(const void*, Arguments...);
};

/// Runs `work` while the other threads spin, waiting for its `parallelFor`s. Waking them through OpenMP for each kernel
/// would cost as much as the kernel of one sampling step.
void runWithTeam(Task<> work);

/// Into how many parts it pays to cut work that takes about `nanos`, here and now.
Index usefulParts(double nanos);
/// Calls `part` with each number below `parts`, each on a thread of its own.
void runParts(Index parts, Task<Index> part);

/// With fewer trajectories or rows than this, moving weights and activations between the cores' caches costs more than
/// another thread saves.
inline constexpr Index kMinSharedBatch = 128;

/// Outside of this, `parallelFor` uses one thread.
template <typename Work>
void withTeamIf(bool shared, const Work& work) {
    if (shared) {
        runWithTeam(Task<>(&work));
    } else {
        work();
    }
}

/// Calls `body(part)` on disjoint parts of `range`, which begin a multiple of `granule` into it. `nanos` is roughly
/// what the whole takes. `body` must not throw.
template <typename Body>
void parallelFor(Range range, double nanos, Index granule, const Body& body) {
    const Index granules = (range.size() + granule - 1) / granule;
    const Index parts = std::min(granules, usefulParts(nanos));
    if (parts == 1) body(range);
    if (parts <= 1) return;
    const auto boundary = [&](Index part) {
        return std::min(range.end, range.begin + (granules * part / parts * granule));
    };
    const auto runPart = [&](Index part) { body(Range{boundary(part), boundary(part + 1)}); };
    runParts(parts, Task<Index>(&runPart));
}

/// Calls `body(index)` for each index of the range, each of which takes about `nanosEach`.
template <typename Body>
void forEach(Range range, double nanosEach, const Body& body) {
    parallelFor(range, nanosEach * static_cast<double>(range.size()), 1, [&](Range part) {
        for (Index index = part.begin; index < part.end; ++index) body(index);
    });
}

}  // namespace gfnprof::fused
