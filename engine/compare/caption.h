#pragma once

// What a reader of a figure or a table must be told.

#include "compare/comparison.h"

namespace gfnprof::compare {

/// "Runs left out: 2 stopped, 16 skipped." Empty if none is.
std::string describeLeftOut(const Comparison& comparison);
/// The hardware and the versions.
std::string describeMachines(std::span<const Run* const> runs);
/// Which backends ran them, and what their compile modes mean there.
std::string describeEngines(std::span<const Run* const> runs, const Names& names = {});
/// The iterations, the repeats, and how times and intervals follow from them.
std::string describeMethod(const Comparison& comparison, bool withStatistics = true);
/// The warnings, each kind once.
std::string describeWarnings(const Comparison& comparison);
/// The options that all runs share. It names the native backend if anything is compiled, since a reader would assume
/// torch.compile.
std::string titleOf(std::span<const Run* const> runs, const Names& names = {});

}  // namespace gfnprof::compare
