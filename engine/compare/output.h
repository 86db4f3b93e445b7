#pragma once

#include "compare/comparison.h"
#include "report/table.h"

namespace gfnprof::compare {

enum class Columns : std::uint8_t {
    Paper,  ///< Few enough for a page or a terminal.
    All,
    Data  ///< All, with each number in a column of its own.
};

/// A record for each row and then each mean, with a caption of the hardware, the versions and the method. It refers to
/// the runs.
report::Table comparisonTable(const Comparison& comparison, Columns columns);

std::string encodeComparison(const Comparison& comparison);

}  // namespace gfnprof::compare
