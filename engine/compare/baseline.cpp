#include "compare/baseline.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/speedup.h"
#include "config/options.h"
#include "config/same_case.h"

namespace gfnprof {
Values eagerConfig(const Run& run) {
    Values config = run.config;
    config.set(opt::compile, "eager");
    if (run.isForeign()) return config;
    for (const auto& entry : run.config) {
        const config::Option* option = config::findOption(entry.first);
        if (option != nullptr && !option->appliesTo(config)) config.erase(entry.first);
    }
    return config;
}

std::string keyWithoutCode(Values config) {
    for (const auto key : Keys{opt::revision, opt::source, opt::nIterations}) config.erase(key);
    return config.key();
}

EagerRuns::EagerRuns(std::span<const Run* const> runs) {
    compare::Runs counted(runs.begin(), runs.end());
    std::erase_if(counted, [](const Run* run) { return !run->config.has(opt::compile) || !run->isFullyTimed(); });
    compare::takeOtherRanks(counted);
    for (const Run* run : counted) {
        compare::Case& repeats = cases_[run->caseKey()][run->settings.textOr(opt::sweep)];
        repeats.runs.push_back(run);
        if (run->config.textOr(opt::compile) != "eager") caseOf_[run] = &repeats;
    }
}

const compare::Case* EagerRuns::eagerCaseFor(const Run& run) const {
    const auto sweeps = cases_.find(config::caseIdentity(eagerConfig(run)).key() + run.machineKey());
    if (sweeps == cases_.end()) return nullptr;
    const compare::Case* latest = nullptr;
    for (const auto& [sweep, repeats] : sweeps->second) {
        if (sweep == run.settings.textOr(opt::sweep)) return &repeats;
        const std::string& started = repeats.first().started;
        if (started <= run.started && (latest == nullptr || started > latest->first().started)) latest = &repeats;
    }
    return latest;
}

std::optional<VersusEager> EagerRuns::versus(const Run& run) const {
    const auto found = caseOf_.find(&run);
    if (found == caseOf_.end()) return std::nullopt;
    const compare::Case& candidate = *found->second;
    const auto [entry, isNew] = known_.try_emplace(&candidate);
    auto& [eager, figures] = entry->second;
    if (isNew) eager = eagerCaseFor(candidate.first());
    if (eager == nullptr) return std::nullopt;
    if (isNew) figures = {nullptr, compare::speedupOf(candidate, *eager).typical, compare::payoffOf(candidate, *eager)};

    const auto repeatOf = [](const Run* any) { return any->settings.get(opt::repeat); };
    const auto sameRepeat = std::ranges::find(eager->runs, repeatOf(&run), repeatOf);
    return VersusEager{sameRepeat != eager->runs.end() ? *sameRepeat : eager->runs.back(), figures.speedup,
                       figures.payoffIterations};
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
