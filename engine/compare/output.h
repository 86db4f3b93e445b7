#pragma once

#include <filesystem>

#include "compare/comparison.h"
#include "library/library.h"
#include "record/result_file.h"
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

/// The text of a result file. Throws FileError.
std::string encodeRuns(std::span<const Run* const> runs, Detail detail = Detail::Full);

/// By the extension: results (.json), a bundle with traces (.zip), or the comparison's table (.csv, .md, .tex).
/// Throws std::runtime_error.
void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library);

/// Says that an export of runs has the user's code in it.
std::string sourceNotice(const std::string& file);

}  // namespace gfnprof::compare
