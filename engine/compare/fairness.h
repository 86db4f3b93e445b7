#pragma once

#include "compare/comparison.h"

namespace gfnprof::compare {

/// What makes a row's comparison unfair or its case doubtful, as sentences.
std::vector<std::string> warningsOf(const Row& row);

/// "batch_size 32 → 64", from the baseline to the row's own case.
std::vector<std::string> differingOptions(const Row& row);

/// Gives the warnings of all rows for a caption, with one sentence for each kind that several have.
std::vector<std::string> warningsOnce(const Comparison& comparison);

}  // namespace gfnprof::compare
