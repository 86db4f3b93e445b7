#pragma once

#include <filesystem>

#include "compare/comparison.h"
#include "record/library.h"

namespace gfnprof::compare {

/// By the extension: results (.json), a bundle with traces (.zip), or the comparison's table (.csv, .md, .tex).
/// Throws std::runtime_error.
void exportRuns(const std::filesystem::path& path, std::span<const Run* const> runs, const Options& options,
                const Library& library);

}  // namespace gfnprof::compare
