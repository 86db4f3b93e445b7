#pragma once

#include <filesystem>

#include "compare/comparison.h"
#include "library/library.h"
#include "record/result_file.h"

namespace gfnprof::compare {

/// The text of a result file. Throws FileError.
std::string encodeRuns(std::span<const Run* const> runs, Detail detail = Detail::Full);

/// By the extension: results (.json), a bundle with traces (.zip), or the comparison's table (.csv, .md, .tex).
/// Throws std::runtime_error.
void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library);

}  // namespace gfnprof::compare
