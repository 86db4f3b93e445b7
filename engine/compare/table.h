#pragma once

// A comparison as a table.

#include "compare/comparison.h"
#include "report/table.h"

namespace gfnprof::compare {

enum class Columns : std::uint8_t {
    Few,    ///< What fits a column of a paper.
    Paper,  ///< Few enough for a page or a terminal.
    All,
    Data,     ///< All, with each number in a column of its own, and then the options.
    Verdicts  ///< The fewest, with each ratio in words.
};

/// What a user has chosen of an exported table.
struct TableRequest {
    bool hasIterations = false;  ///< It has a row for each iteration, in place of each case.
    std::vector<std::string> columns;
    std::string label;
    std::optional<std::string> title;
    bool hasCaption = true;
};

/// A record for each row and then each mean, with a caption of the engine, the hardware, the method and the warnings.
/// It refers to the runs. Throws config::UsageError for a column that it lacks.
report::Table comparisonTable(const Comparison& comparison, Columns columns, const TableRequest& request = {});

/// The titles of the columns that can be chosen, apart from the options.
std::vector<std::string> columnTitles(const Comparison& comparison);

/// Keeps the columns of these keys or titles, in that order, or all if none is named. Throws config::UsageError.
report::Table withColumns(report::Table table, const std::vector<std::string>& names);

/// Adds a column for each option of the runs, under its key, or as `option_KEY` if that is taken. `runAt` may give
/// null.
void addOptionColumns(std::vector<report::Column>& columns, std::span<const Run* const> runs,
                      const std::function<const Run*(std::size_t record)>& runAt);

}  // namespace gfnprof::compare
