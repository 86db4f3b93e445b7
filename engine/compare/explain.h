#pragma once

// What follows a comparison's verdict, and its caption.

#include "compare/comparison.h"

namespace gfnprof::compare {

/// For two cases of a script: the lines and functions in which they differ, and whether their losses agree.
std::vector<std::string> explanationByCode(const Row& row, const Options& options);
/// That, and then why they differ, what compiling costs, the times to the targets, the outliers and the options that
/// differ.
std::vector<std::string> explanation(const Row& row, const Options& options);

/// "Left out: 2 stopped, 16 skipped." Empty if none is.
std::string describeLeftOut(const Comparison& comparison);
/// The hardware and the versions.
std::string describeMachines(std::span<const Run* const> runs);
/// The iterations, the repeats, and how times and intervals follow from them.
std::string describeMethod(const Comparison& comparison, bool withStatistics = true);

}  // namespace gfnprof::compare
