#pragma once

#include <filesystem>

#include "compare/table.h"
#include "library/library.h"
#include "record/result_file.h"

namespace gfnprof::compare {

std::string encodeComparison(const Comparison& comparison);

/// The text of a result file. Throws FileError.
std::string encodeRuns(std::span<const Run* const> runs, Detail detail = Detail::Full);

/// The columns that a table of ".csv", ".md" or ".tex" has unless others are chosen.
Columns usualColumns(std::string_view extension);
/// Gives the comparison's table in one of those formats. Throws std::runtime_error.
std::string comparisonText(const Comparison& comparison, std::string_view extension, const TableRequest& request);

/// By the extension: results (.json), a bundle with traces (.zip), or the comparison's table (.csv, .md, .tex).
/// Throws std::runtime_error.
void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library, const TableRequest& request = {});

/// Says that an export of runs has the user's code in it.
std::string sourceNotice(const std::string& file);

}  // namespace gfnprof::compare
