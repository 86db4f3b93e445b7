#pragma once

// The answer of a comparison's row, in words.

#include "compare/comparison.h"

namespace gfnprof::compare {

/// With fewer, an inconclusive verdict asks for more.
inline constexpr std::size_t kEnoughRepeats = 5;

bool needsRepeats(const Row& row);
/// "13.1 to 13.8", or nothing if there is no interval.
std::string intervalText(const stats::Estimate& estimate);
/// Whether the ratio of the totals says something that the one of a typical iteration does not.
bool totalDiffers(const Row& row, const Options& options);
/// "step is faster: 13.4× as fast as eager (95% interval 13.1 to 13.8)." Unequal work and a total that differs are
/// part of it.
std::string verdictSentence(const Row& row, const Options& options);
/// The same after the name of the row's group, if it has one.
std::string verdictInGroup(const Row& row, const Options& options);

}  // namespace gfnprof::compare
