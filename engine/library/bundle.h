#pragma once

// Runs with their traces as one zip file: runs.json, and each trace under its run's id. All throw FileError.

#include <span>

#include "library/library.h"

namespace gfnprof {

/// `results` is the result file of the runs. Traces that the library lacks are left out.
void writeBundle(const std::filesystem::path& path, const std::string& results, std::span<const Run* const> runs,
                 const Library& library);
/// Says in a sentence how many those are, if there are any.
std::string describeMissingTraces(std::span<const Run* const> runs, const Library& library);

bool isBundle(const std::filesystem::path& path);
/// Whether it is a sound zip file without any runs, as one of traces is.
bool isZipWithoutRuns(const std::filesystem::path& path);
std::vector<Run> readBundle(const std::filesystem::path& path);

struct Imported {
    std::vector<std::string> added;
    std::vector<std::string> present;  ///< They only gain the traces that they lacked.

    /// "Imported 2 runs; 1 was already there."
    std::string describe() const;
};

/// Reads a bundle or a result file. A run appears in the library whole or not at all.
Imported importRuns(const std::filesystem::path& path, const Library& library);

}  // namespace gfnprof
