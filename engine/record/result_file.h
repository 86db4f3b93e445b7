#pragma once

// The result JSON that commands and the window write and open.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/run.h"

namespace gfnprof {

inline constexpr int kResultVersion = 1;

enum class Detail : std::uint8_t { Full, Brief };

std::string encodeResults(std::span<const Run* const> runs, Detail detail = Detail::Full);
/// Throws std::runtime_error with the cause.
std::vector<Run> decodeResults(std::string bytes);

/// Both throw FileError. A failed write leaves the old file whole.
void writeResults(const std::filesystem::path& path, std::span<const Run* const> runs, Detail detail = Detail::Full);
std::vector<Run> readResults(const std::filesystem::path& path);

/// By its first bytes. Throws FileError.
bool looksLikeResults(const std::filesystem::path& path);

std::vector<const Run*> pointersTo(const std::vector<Run>& runs);

}  // namespace gfnprof
