#pragma once

// Why two cases differ: the phases, the user's code and the operators that the gap lies in.

#include "compare/comparison.h"
#include "trace/diff.h"

namespace gfnprof::compare {

/// Parts whose differences add up to a gap.
struct Reasons {
    std::vector<trace::Difference> parts;  ///< In µs, the greatest difference first.
    std::vector<bool> isBeyondNoise;       ///< Has an entry for each part.

    double gapUs() const;
};

/// These add up to the gap between the two cases' medians. There are none unless both have phases.
Reasons phaseReasons(const Row& row, const Options& options);
/// These add up to the gap between the two cases' means. There are none unless both are scripts that were sampled.
Reasons codeReasons(const Row& row, const Options& options, trace::CodeUnit unit);
/// These add up to the gap between their profiled steps. There are none unless both were profiled.
Reasons operatorReasons(const Row& row, const Options& options);
/// These add up to the gap between the GPU's work in their profiled steps. There are none unless both have kernels.
Reasons kernelReasons(const Row& row, const Options& options);

/// Names the largest parts that are beyond the noise, and what the rest comes to. `kind` is such as "Phases", and
/// `between` such as "the medians".
std::string describeReasons(const Reasons& reasons, const std::string& kind, const std::string& between);

}  // namespace gfnprof::compare
