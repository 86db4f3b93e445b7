#include "base/system.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "base/text.h"

namespace gfnprof {
namespace {

/// What this process's control group and those above it have left, counting the page cache as free. `hierarchy` is what
/// precedes the group's path in /proc/self/cgroup.
double leftInGroups(std::string_view hierarchy, const std::filesystem::path& root, const char* limitFile,
                    const char* usageKey) {
    double left = std::numeric_limits<double>::infinity();
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::size_t start = line.find(hierarchy);
        if (start == std::string::npos) continue;
        for (std::filesystem::path group = line.substr(start + hierarchy.size());; group = group.parent_path()) {
            left = std::fmin(
                left, systemNumber(root / group / limitFile) - systemNumber(root / group / "memory.stat", usageKey));
            if (group.empty()) break;
        }
    }
    return left;
}

bool resetHighWaterMark() {
    return (std::ofstream("/proc/self/clear_refs") << "5" << std::flush).good();
}

}  // namespace

std::string systemField(const std::filesystem::path& file, std::string_view key) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(key))
            return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
    }
    return {};
}

double systemNumber(const std::filesystem::path& file, std::string_view key) {
    const std::string value = systemField(file, key);
    return text::parseReal(value.substr(0, value.find(' '))).value_or(std::nan("")) *
           (value.ends_with(" kB") ? 1024 : 1);
}

std::string hostName() {
    utsname system{};
    ::uname(&system);
    return system.nodename;
}

double sharedMemory() {
    const double bytes =
        std::fmin(leftInGroups("0::/", "/sys/fs/cgroup", "memory.max", "anon "),
                  leftInGroups(":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "));
    return std::fmin(bytes, systemNumber("/proc/meminfo", "MemAvailable"));
}

double availableMemory() {
    double bytes = sharedMemory();
    for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize"}, std::pair{RLIMIT_DATA, "VmData"}}) {
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            bytes = std::fmin(bytes, static_cast<double>(limit.rlim_cur) - systemNumber("/proc/self/status", key));
        }
    }
    return bytes;
}

PeakMemory::PeakMemory() {
    ::malloc_trim(0);
    if (!resetHighWaterMark()) earlierMb_ = std::nan("");
}

void PeakMemory::pause() {
    earlierMb_ = megabytes();
    if (!residentAtPause_) residentAtPause_ = systemNumber("/proc/self/status", "VmRSS");
}

void PeakMemory::resume() {
    if (!residentAtPause_) return;
    const double before = *residentAtPause_;
    residentAtPause_.reset();
    // Trimming also gives away pages that the next iteration needs again, so it is done only where it matters.
    if (systemNumber("/proc/self/status", "VmRSS") - before > 0.05 * before) ::malloc_trim(0);
    resetHighWaterMark();
}

double PeakMemory::megabytes() const {
    return residentAtPause_ ? earlierMb_ : std::max(earlierMb_, systemNumber("/proc/self/status", "VmHWM") / 1e6);
}

}  // namespace gfnprof
