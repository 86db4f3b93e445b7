#include "sweep/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/system.h"
#include "config/backends.h"
#include "config/options.h"
#include "sweep/repeats.h"

namespace gfnprof {
namespace {

/// Loading LibTorch, the check against eager, and the profiling pass.
constexpr double kNativeSetUpSeconds = 1;
constexpr double kPythonSetUpSeconds = 6;
/// Automatic repeats make at least this many.
constexpr double kLeastAutomaticRepeats = 3;

std::string kindOf(const Values& config) {
    std::string kind;
    for (const auto key : Keys{opt::backend, opt::script, opt::env, opt::loss, opt::compile})
        kind += config.textOr(key) + "\n";
    return kind + (config.textOr(opt::device).starts_with("cuda") ? "cuda" : "");
}

double batchOf(const Values& config) {
    return static_cast<double>(config.get(opt::batchSize).value_or(1));
}

/// Gives the order of magnitude for one core. Workloads differ from it by up to five times.
double roughMs(const Values& config) {
    if (config::runsScript(config)) return kNaN;
    const double eagerMs = 0.35 * batchOf(config);
    if (!config::backendOf(config)->bridge.empty()) return 4 * eagerMs;
    return eagerMs / (config[opt::compile] == "step" ? 8 : 1);
}

std::string roundedDuration(double seconds) {
    if (seconds < 55) return std::to_string(5 * std::max(1L, std::lround(seconds / 5))) + " s";
    return seconds < 5400 ? std::to_string(std::lround(seconds / 60)) + " min"
                          : std::to_string(std::lround(seconds / 3600)) + " h";
}

}  // namespace

std::string describeDuration(const std::vector<config::Case>& cases, std::span<const Run* const> earlier) {
    const std::string host = hostName();
    std::map<std::string, std::vector<const Run*>> byKind;
    for (const Run* run : earlier) {
        if (run->summary.iterations > 0 && run->machine.textOr("host") == host)
            byKind[kindOf(run->config)].push_back(run);
    }
    double seconds = 0;
    bool isRough = false;
    std::set<std::string> groups;
    for (const config::Case& toRun : cases) {
        const Values& config = toRun.config;
        if (config::whySkipped(config)) continue;
        groups.insert(config.textOr(opt::env) + config.textOr(opt::loss));
        const std::vector<const Run*>& alike = byKind[kindOf(config)];
        const auto nearest = std::ranges::min_element(
            alike, {}, [&](const Run* run) { return std::abs(std::log(batchOf(run->config) / batchOf(config))); });
        isRough = isRough || alike.empty();
        const double ms = alike.empty() ? roughMs(config)
                                        : (*nearest)->summary.meanMs * batchOf(config) / batchOf((*nearest)->config);
        const bool isPython = !config::backendOf(config)->bridge.empty();
        seconds += (isPython ? kPythonSetUpSeconds : kNativeSetUpSeconds) +
                   (config[opt::compile] != "eager" ? config::backendOf(config)->compileSeconds : 0) +
                   (ms / 1000 * static_cast<double>(config[opt::warmupIters] + config[opt::nIterations]));
    }
    if (groups.empty()) return {};
    const Values& settings = cases.front().settings;
    const double limit = secondsForRepeats(settings) * static_cast<double>(groups.size());
    if (config::repeatsAutomatically(settings)) {
        const double least = kLeastAutomaticRepeats * seconds;
        return (least < limit / 2 ? roundedDuration(least) + " to " : "up to ") + roundedDuration(limit);
    }
    if (!(seconds < limit)) return std::isfinite(limit) ? "up to " + roundedDuration(limit) : "";
    return (isRough ? "roughly " : "about ") + roundedDuration(seconds);
}

}  // namespace gfnprof
