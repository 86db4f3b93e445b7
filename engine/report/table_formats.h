#pragma once

// A table as text. In every format a cell stays text, whatever it holds.

#include <optional>
#include <string>
#include <string_view>

#include "report/table.h"

namespace gfnprof::report {

/// Aligned for a terminal or the log, with long cells shortened.
std::string toPlainText(const Table& table);
/// With numbers in full.
std::string toCsv(const Table& table);
std::string toMarkdown(const Table& table);

/// In the format of ".csv", ".md" or ".tex". Empty for any other extension.
std::optional<std::string> toFormat(const Table& table, std::string_view extension);

/// One line of valid UTF-8 that cannot drive a terminal, or turn around the text beside it.
std::string printable(std::string_view text);
/// With an apostrophe in front if a spreadsheet would take it for a formula.
std::string spreadsheetText(std::string text);

}  // namespace gfnprof::report
