#pragma once

// What follows a comparison's verdict.

#include "compare/comparison.h"

namespace gfnprof::compare {

/// For two cases of a script: the lines and functions in which they differ, and whether their losses agree.
std::vector<std::string> explanationByCode(const Row& row, const Options& options);
/// That, and then why they differ, what compiling costs, the times to the targets, the outliers and the options that
/// differ.
std::vector<std::string> explanation(const Row& row, const Options& options);

}  // namespace gfnprof::compare
