#include "sweep/groups.h"

#include <algorithm>
#include <set>

#include "compare/comparison.h"
#include "record/result_file.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

/// Each open case holds five descriptors, and a process usually has 1,024.
constexpr double kMostOpenCases = 128;

/// Is equal for cases that can make the same iterations in each round.
std::string scheduleOf(const PlannedCase& planned) {
    const config::Case& toRun = planned.toRun;
    return toRun.settings.textOr(opt::sweep) + "\n" + toRun.config.textOr(opt::warmupIters) + "\n" +
           toRun.config.textOr(opt::nIterations) + "\n" + toText(toRun.settings[opt::turns]);
}

std::string workloadOf(const PlannedCase& planned) {
    return planned.toRun.config.textOr(opt::env) + "\n" + planned.toRun.config.textOr(opt::loss) + "\n" +
           scheduleOf(planned);
}

CaseGroup byRepeat(const PlannedCases& cases) {
    return compare::splitBy(cases,
                            [](const PlannedCase& planned) { return planned.toRun.settings.textOr(opt::repeat); });
}

/// A case that will be skipped is its own baseline.
std::vector<std::size_t> baselinesOf(const PlannedCases& cases, bool prefersEager) {
    std::vector<std::size_t> baselines;
    std::vector<std::size_t> runnable;
    std::vector<Run> outlines;
    for (const PlannedCase& planned : cases) {
        baselines.push_back(baselines.size());
        if (!planned.canRun()) continue;
        runnable.push_back(baselines.back());
        outlines.push_back({.config = planned.toRun.config});
    }
    if (runnable.empty()) return baselines;
    for (std::size_t index = 0; const std::size_t found : compare::defaultBaselines(pointersTo(outlines), prefersEager))
        baselines[runnable[index++]] = runnable[found];
    return baselines;
}

/// Gives the indices of each part's cases. `shares` are of all the room that there is.
std::vector<std::set<std::size_t>> pack(const std::vector<double>& shares, const std::vector<std::size_t>& baselines) {
    const auto fits = [&](const std::set<std::size_t>& part) {
        double used = 0;
        for (const std::size_t index : part) used += shares[index];
        return used <= 1;
    };
    std::vector<std::set<std::size_t>> parts;
    std::vector<bool> isPlaced(shares.size());
    for (std::size_t index = 0; index < shares.size(); ++index) {
        if (isPlaced[index]) continue;
        std::set<std::size_t> wanted{index, baselines[index]};
        if (!fits(wanted)) wanted = {index};
        std::set<std::size_t> joined = wanted;
        if (!parts.empty()) joined.insert(parts.back().begin(), parts.back().end());
        if (!parts.empty() && fits(joined)) {
            parts.back() = std::move(joined);
        } else {
            parts.push_back(wanted);
        }
        for (const std::size_t placed : wanted) isPlaced[placed] = true;
    }
    return parts;
}

}  // namespace

std::vector<CaseGroup> groupCases(const std::vector<config::Case>& cases) {
    PlannedCases all;
    for (const config::Case& toRun : cases) all.push_back({toRun, all.size()});
    const auto groupsBy = [&](const auto& keyOf) {
        std::vector<CaseGroup> groups;
        for (const PlannedCases& members : compare::splitBy(all, keyOf)) groups.push_back(byRepeat(members));
        return groups;
    };
    const std::vector<CaseGroup> byWorkload = groupsBy(workloadOf);
    const auto isCompared = [](const CaseGroup& group) {
        return std::ranges::count_if(group.front(), &PlannedCase::canRun) > 1;
    };
    return std::ranges::any_of(byWorkload, isCompared) ? byWorkload : groupsBy(scheduleOf);
}

std::vector<PlannedCases> partsThatFit(const PlannedCases& repeat, const Backend& backend, bool prefersEager) {
    std::vector<PlannedCases> parts;
    if (std::ranges::count_if(repeat, &PlannedCase::canRun) < 2 || !repeat.front().toRun.settings[opt::turns]) {
        for (const PlannedCase& planned : repeat) parts.push_back({planned});
        return parts;
    }
    std::vector<double> shares(repeat.size());
    std::ranges::transform(repeat, shares.begin(), [&](const PlannedCase& planned) {
        return planned.canRun() ? std::max(1 / kMostOpenCases, backend.memoryShare(planned.toRun.config)) : 0;
    });
    std::vector<int> uses(repeat.size());
    for (const std::set<std::size_t>& indices : pack(shares, baselinesOf(repeat, prefersEager))) {
        PlannedCases& part = parts.emplace_back();
        for (const std::size_t index : indices) {
            std::string& id = part.emplace_back(repeat[index]).toRun.id;
            if (++uses[index] > 1) id = idOfBaselineCopy(id, uses[index]);
        }
    }
    return parts;
}

}  // namespace gfnprof
