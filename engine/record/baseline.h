#pragma once

#include <optional>
#include <span>

#include "record/run.h"

namespace gfnprof {

struct VersusEager {
    const Run* baseline = nullptr;
    double speedup = kNaN;           ///< Of the medians.
    double payoffIterations = kNaN;  ///< Infinite if compiling never pays off.
};

/// Compares a compiled run with an eager one among `others` that did the same work on the same machine: the one from
/// its own sweep and repeat, or else the latest. Both must be fully timed.
std::optional<VersusEager> versusEager(const Run& run, std::span<const Run* const> others);

/// What torch.compile did: "compiled 12 graphs in 31.0 s, with 4 graph breaks; ...". Empty if it did nothing.
std::string compileNote(const Run& run);

/// "iteration 3" or "never".
std::string payoffText(const VersusEager& versus);

}  // namespace gfnprof
