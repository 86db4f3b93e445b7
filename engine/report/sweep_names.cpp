#include "report/sweep_names.h"

#include <ctime>

#include "base/text.h"

namespace gfnprof {
namespace {

constexpr std::size_t kDayLength = 10;
constexpr std::size_t kMinuteLength = 16;

std::string localTimeOf(const std::string& utc, const char* format) {
    std::tm parts{};
    if (::strptime(utc.c_str(), format, &parts) == nullptr) return {};
    return text::localTime(::timegm(&parts));
}

/// A higher `detail` gives a longer name, which fewer sweeps share.
std::string nameOf(const Run& run, int detail) {
    if (detail == 0 && !run.notes.sweepName.empty()) return run.notes.sweepName;
    if (detail == 0 && !run.origin.empty()) return run.origin;
    std::string id = run.settings.textOr(opt::sweep);
    if (id.empty()) return sweepKey(run).empty() ? "undated" : sweepKey(run);
    // A sweep without a run id has its start in its own.
    const std::string start = localTimeOf(id, "%Y%m%d-%H%M%S-");
    if (start.empty() || detail > 2) return id;
    return detail < 2 ? start.substr(0, kMinuteLength) : start;
}

}  // namespace

std::string localTime(const std::string& utc) {
    return localTimeOf(utc, "%Y-%m-%dT%H:%M:%S");
}

std::string sweepKey(const Run& run) {
    if (run.settings.has(opt::sweep)) return run.settings.textOr(opt::sweep);
    return run.origin.empty() ? localTime(run.started).substr(0, kDayLength) : run.origin;
}

std::map<std::string, std::string> sweepNames(std::span<const Run* const> runs) {
    std::map<std::string, const Run*> unnamed;
    for (const Run* run : runs) {
        const Run*& known = unnamed[sweepKey(*run)];
        if (known == nullptr || !run->notes.sweepName.empty()) known = run;
    }
    std::map<std::string, std::string> names;
    for (int detail = 0; !unnamed.empty(); ++detail) {
        std::map<std::string, int> uses;
        for (const auto& [key, run] : unnamed) ++uses[names[key] = nameOf(*run, detail)];
        std::erase_if(unnamed, [&](const auto& entry) { return uses[names[entry.first]] == 1 || detail > 2; });
    }
    return names;
}

}  // namespace gfnprof
