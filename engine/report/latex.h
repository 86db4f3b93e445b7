#pragma once

#include <string>
#include <string_view>

#include "report/table.h"

namespace gfnprof::report {

/// Floats that need the package booktabs, and are never scaled. What is too wide for a column of a paper spans both,
/// and what is too long for a page is divided between its groups.
std::string toLatex(const Table& table);
std::string latexText(std::string_view text);
/// Whether `\label` can take it as it is.
bool isLatexLabel(std::string_view label);

}  // namespace gfnprof::report
