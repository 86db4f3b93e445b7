#pragma once

// Facts about this process and its memory, from Linux's /proc and /sys.

#include <filesystem>
#include <optional>
#include <string>

namespace gfnprof {

/// Gives what follows `key` on the first line of a file that starts with it.
std::string systemField(const std::filesystem::path& file, std::string_view key);
/// Gives that as a number, with kB turned into bytes, or NaN.
double systemNumber(const std::filesystem::path& file, std::string_view key = "");

std::string hostName();

/// The bytes that this process and its children can still take together, by the system and its control groups.
double sharedMemory();
/// The bytes that this process can still take, by its own limits too.
double availableMemory();

/// The process's greatest resident memory from now on.
class PeakMemory {
public:
    PeakMemory();

    /// What the process takes and gives back between these two calls does not count. Calling one twice does nothing.
    void pause();
    void resume();
    /// It is NaN if the system does not let the peak be measured anew.
    double megabytes() const;

private:
    double earlierMb_ = 0;
    std::optional<double> residentAtPause_;
};

}  // namespace gfnprof
