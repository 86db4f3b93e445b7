#include "compare/baseline.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "config/options.h"
#include "config/same_case.h"

namespace gfnprof {
namespace {

/// The keys go from the closest match to the loosest.
std::array<std::string, 3> baselineKeys(const Values& config, const Run& run) {
    const std::string work = config::caseIdentity(config).key() + run.machineKey();
    const std::string sweep = work + "\n" + run.settings.textOr(opt::sweep);
    return {sweep + "\n" + run.settings.textOr(opt::repeat), sweep, work};
}

}  // namespace

Values eagerConfig(const Run& run) {
    Values config = run.config;
    config.set(opt::compile, "eager");
    if (run.isScript()) return config;
    for (const auto& entry : run.config) {
        const config::Option* option = config::findOption(entry.first);
        if (option != nullptr && !option->appliesTo(config)) config.erase(entry.first);
    }
    return config;
}

EagerRuns::EagerRuns(std::span<const Run* const> runs) {
    for (const Run* run : runs) {
        if (run->config.textOr(opt::compile) != "eager" || !run->isFullyTimed()) continue;
        for (const std::string& key : baselineKeys(run->config, *run)) {
            const Run*& latest = latest_[key];
            if (latest == nullptr || run->started > latest->started) latest = run;
        }
    }
}

std::optional<VersusEager> EagerRuns::versus(const Run& run) const {
    if (run.config.textOr(opt::compile, "eager") == "eager" || !run.isFullyTimed()) return std::nullopt;
    for (const std::string& key : baselineKeys(eagerConfig(run), run)) {
        const auto found = latest_.find(key);
        if (found == latest_.end()) continue;
        const double eagerMs = found->second->summary.medianMs;
        const double cost = run.prepared ? run.prepared->compiled.seconds : kNaN;
        return VersusEager{found->second, stats::speedup(eagerMs, run.summary.medianMs),
                           stats::payoffIterations(cost, eagerMs, run.summary.medianMs)};
    }
    return std::nullopt;
}

std::vector<VersusEager> versusEager(std::span<const Run* const> runs) {
    const EagerRuns eager(runs);
    std::vector<VersusEager> results(runs.size());
    std::ranges::transform(runs, results.begin(),
                           [&](const Run* run) { return eager.versus(*run).value_or(VersusEager{}); });
    return results;
}

std::string payoffText(double iterations) {
    if (std::isnan(iterations)) return std::string(text::kMissing);
    if (std::isinf(iterations)) return "never";
    return "iteration " + text::grouped(std::max<std::int64_t>(1, std::llround(iterations)));
}

}  // namespace gfnprof
