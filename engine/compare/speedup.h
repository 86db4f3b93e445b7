#pragma once

// The one definition of how much faster a case is than another.

#include "compare/cases.h"
#include "stats/paired.h"

namespace gfnprof::compare {

/// A repeat of each of two cases, which took turns with each other.
struct Pair {
    const Run* baseline = nullptr;
    const Run* candidate = nullptr;
    stats::Speedups speedups;
};

struct Speedup : stats::Speedups {
    /// The ratios come from these. Without any, they come from all repeats of each case by themselves.
    std::vector<Pair> pairs;
};

Speedup speedupOf(const Case& candidate, const Case& baseline);

/// The iteration by which the candidate's compiling has paid off. It is infinite for never, and NaN if compiling costs
/// no more than the baseline's.
double payoffOf(const Case& candidate, const Case& baseline);

}  // namespace gfnprof::compare
