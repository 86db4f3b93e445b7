#pragma once

// The result JSON that commands and the window write and open.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "record/run.h"

namespace gfnprof {

inline constexpr int kResultVersion = 1;

enum class Detail : std::uint8_t { Full, Brief };

/// How a run's case compares with the eager one.
struct VersusEager {
    const Run* baseline = nullptr;  ///< One of the eager runs, or null if there is none.
    stats::Estimate speedup;
    double payoffIterations = kNaN;  ///< Infinite if compiling never pays off.
};

/// `versusEager` has an entry for each run. Throws FileError beyond the limit on a file's size.
std::string encodeResults(std::span<const Run* const> runs, std::span<const VersusEager> versusEager, Detail detail);
/// Throws std::runtime_error with the cause.
std::vector<Run> decodeResults(std::string bytes);

/// Throws FileError.
std::vector<Run> readResults(const std::filesystem::path& path);

/// Goes by the first keys of the file. Throws FileError.
bool looksLikeResults(const std::filesystem::path& path);

/// Whether a full export of the runs has the text of the user's files in it.
bool holdSource(std::span<const Run* const> runs);

std::vector<const Run*> pointersTo(const std::vector<Run>& runs);

}  // namespace gfnprof
