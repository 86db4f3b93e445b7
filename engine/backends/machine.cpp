#include "backends/machine.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/text.h"
#include "stats/summary.h"

namespace gfnprof {
namespace {

/// What follows `key` on the first line that starts with it.
std::string field(const std::filesystem::path& file, std::string_view key) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(key))
            return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
    }
    return {};
}

/// NaN if absent or no number.
double numberField(const std::filesystem::path& file, std::string_view key = "") {
    const std::string value = field(file, key);
    return text::parseReal(value.substr(0, value.find(' '))).value_or(stats::kNaN) *
           (value.ends_with(" kB") ? 1024 : 1);
}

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
                left, numberField(root / group / limitFile) - numberField(root / group / "memory.stat", usageKey));
            if (group.empty()) break;
        }
    }
    return left;
}

bool resetHighWaterMark() {
    return (std::ofstream("/proc/self/clear_refs") << "5" << std::flush).good();
}

}  // namespace

std::string version() {
    return GFNPROF_VERSION;
}

std::string cpuModel() {
    return field("/proc/cpuinfo", "model name");
}

Values describeMachine() {
    utsname system{};
    ::uname(&system);
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    const std::string model = cpuModel();
    Values machine{{"cpu", model.empty() ? std::string(system.machine) : model},
                   {"cores", std::int64_t{CPU_COUNT(&allowed)}},
                   {"memory_mb", std::round(numberField("/proc/meminfo", "MemTotal") / 1e6)},
                   {"host", std::string(system.nodename)},
                   {"os", std::string(system.sysname) + " " + system.release},
                   {"gfnprof", version()},
#ifdef __clang__
                   {"compiler", __VERSION__},
#else
                   {"compiler", "GCC " __VERSION__},
#endif
                   {"build_type", GFNPROF_BUILD_TYPE}};
    if (double load = 0; ::getloadavg(&load, 1) == 1) machine.set("load_1min", std::round(100 * load) / 100);
    if (std::getenv("SLURM_JOB_ID") == nullptr) return machine;
    machine.set("slurm_restart_count", std::int64_t{0});
    for (const char* name : {"SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_RESTART_COUNT"}) {
        const char* value = std::getenv(name);
        if (const auto number = text::parseInteger(value != nullptr ? value : ""))
            machine.set(text::lower(name), *number);
    }
    if (const char* node = std::getenv("SLURMD_NODENAME")) machine.set("slurm_node", node);
    return machine;
}

double availableMemory() {
    double bytes = std::fmin(leftInGroups("0::/", "/sys/fs/cgroup", "memory.max", "anon "),
                             leftInGroups(":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "));
    bytes = std::fmin(bytes, numberField("/proc/meminfo", "MemAvailable"));
    for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize"}, std::pair{RLIMIT_DATA, "VmData"}}) {
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            bytes = std::fmin(bytes, static_cast<double>(limit.rlim_cur) - numberField("/proc/self/status", key));
        }
    }
    return bytes;
}

PeakMemory::PeakMemory() {
    ::malloc_trim(0);
    if (!resetHighWaterMark()) earlierMb_ = stats::kNaN;
}

void PeakMemory::pause() {
    earlierMb_ = megabytes();
    if (!residentAtPause_) residentAtPause_ = numberField("/proc/self/status", "VmRSS");
}

void PeakMemory::resume() {
    if (!residentAtPause_) return;
    const double before = *residentAtPause_;
    residentAtPause_.reset();
    // Trimming also gives away pages that the next iteration needs again, so it is done only where it matters.
    if (numberField("/proc/self/status", "VmRSS") - before > 0.05 * before) ::malloc_trim(0);
    resetHighWaterMark();
}

double PeakMemory::megabytes() const {
    return residentAtPause_ ? earlierMb_ : std::max(earlierMb_, numberField("/proc/self/status", "VmHWM") / 1e6);
}

}  // namespace gfnprof
