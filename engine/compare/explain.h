#pragma once

// A comparison in words.

#include "compare/comparison.h"
#include "trace/diff.h"

namespace gfnprof::compare {

/// With fewer, an inconclusive verdict asks for more.
inline constexpr std::size_t kEnoughRepeats = 5;

bool needsRepeats(const Row& row);
/// "step is 13.4× as fast as eager (95% interval 13.1 to 13.8)."
std::string verdictSentence(const Row& row, const Options& options);

/// Mean ms per iteration as rows of a diff, in µs. Empty unless both have phases.
std::vector<trace::Difference> phaseDifferences(const Row& row);
/// Empty unless both were profiled.
std::vector<trace::Difference> operatorDifferences(const Row& row);

/// Why they differ, what compiling costs, the times to the targets, the outliers and the options that differ.
std::vector<std::string> explanation(const Row& row, const Options& options);

/// "Left out: 2 stopped, 16 skipped." Empty if none is.
std::string describeLeftOut(const Comparison& comparison);
/// The hardware and the versions.
std::string describeMachines(std::span<const Run* const> runs);
/// The iterations, the repeats, and how times and intervals follow from them.
std::string describeMethod(const Comparison& comparison, bool withStatistics = true);

}  // namespace gfnprof::compare
