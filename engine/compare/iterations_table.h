#pragma once

#include "compare/table.h"

namespace gfnprof::compare {

/// A row for each iteration of each run, for people who draw their own figures. It refers to the runs. Throws
/// std::runtime_error if they are only listed.
report::Table iterationsTable(std::span<const Run* const> runs, const Options& options);

}  // namespace gfnprof::compare
