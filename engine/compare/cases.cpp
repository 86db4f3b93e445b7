#include "compare/cases.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "config/options.h"
#include "report/labels.h"
#include "report/sweep_names.h"

namespace gfnprof::compare {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

double medianOver(const Runs& runs, const std::function<double(const Run&)>& figure) {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](const Run* run) { return figure(*run); });
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return kNaN;
    // Without interpolation, which "never" would spoil.
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace

std::vector<double> Case::each(double Summary::* figure) const {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](const Run* run) { return run->summary.*figure; });
    return values;
}

double Case::deviationMs() const {
    const double mean = meanOf(&Summary::meanMs);
    double squares = 0;
    double count = 0;
    for (const Run* run : runs) {
        const Summary& own = run->summary;
        const auto iterations = static_cast<double>(own.iterations);
        squares += iterations * (own.meanMs - mean) * (own.meanMs - mean);
        if (iterations > 1) squares += (iterations - 1) * own.stdMs * own.stdMs;
        count += iterations;
    }
    return count > 1 ? std::sqrt(squares / (count - 1)) : kNaN;
}

double Case::compileSeconds() const {
    return medianOver(runs, [](const Run& run) { return run.prepared ? run.prepared->compiled.seconds : kNaN; });
}

double Case::precision() const {
    double widest = 0;
    for (const Run* run : runs) {
        if (config::repeatsAutomatically(run->settings))
            widest = std::max(widest, run->settings.get(opt::precision).value_or(HUGE_VAL) / 100);
    }
    return widest;
}

stats::Estimate Case::medianMs() const {
    return stats::typicalTime(each(&Summary::medianMs), {.precision = precision()});
}

double Case::quantileMs(double probability) const {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(),
                           [&](const Run* run) { return stats::quantile(run->timed.ms, probability); });
    return stats::typicalTime(values).value;
}

double Case::secondsToL1(double target) const {
    return medianOver(runs, [&](const Run& run) {
        const auto& all = run.evaluations;
        if (run.brief || std::ranges::all_of(all, [](const Evaluation& each) { return std::isnan(each.l1); }))
            return kNaN;
        const auto reached = std::ranges::find_if(all, [&](const Evaluation& each) { return each.l1 <= target; });
        return reached == all.end() ? kNever : reached->seconds;
    });
}

double Case::secondsToLoss(double target) const {
    return medianOver(runs, [&](const Run& run) {
        constexpr std::size_t window = 9;
        std::vector<double> losses = run.warmup.loss;
        losses.insert(losses.end(), run.timed.loss.begin(), run.timed.loss.end());
        if (std::ranges::all_of(losses, [](double loss) { return std::isnan(loss); })) return kNaN;
        double ms = 0;
        for (std::size_t index = 0, low = 0; index < losses.size(); ++index) {
            ms += index < run.warmup.size() ? run.warmup.ms[index] : run.timed.ms[index - run.warmup.size()];
            if (losses[index] <= target) ++low;
            if (index >= window && losses[index - window] <= target) --low;
            if (index + 1 >= window && 2 * low > window) return ms / 1000;
        }
        return kNever;
    });
}

Runs takeOtherRanks(Runs& runs) {
    // Ranks may differ in their host, and in the options that say where they are. Those with other options do other
    // work. Launches of one key each have the lowest rank.
    const auto keyOf = [](const Run* run) {
        Values config = run->config;
        for (const auto& [key, value] : run->config) {
            const std::string name = text::lower(key);
            const auto number = text::parseInteger(toText(value));
            const bool isRank = name.ends_with("rank") && number && number <= run->rank();
            if (isRank || name.starts_with("gpu") || name.starts_with("device")) config.erase(key);
        }
        return config.key() + run->settings.textOr(kLaunch);
    };
    std::map<std::string, std::int64_t> lowest;
    for (const Run* run : runs) {
        if (const auto rank = run->rank()) {
            std::int64_t& known = lowest.try_emplace(keyOf(run), *rank).first->second;
            known = std::min(known, *rank);
        }
    }
    const auto rest = std::ranges::stable_partition(
        runs, [&](const Run* run) { return !run->rank() || run->rank() == lowest.at(keyOf(run)); });
    Runs others(rest.begin(), rest.end());
    runs.erase(rest.begin(), rest.end());
    return others;
}

Runs representatives(std::span<const Case* const> cases) {
    Runs runs;
    for (const Case* each : cases) {
        const auto named = std::ranges::find_if(each->runs, [](const Run* run) { return !run->notes.name.empty(); });
        runs.push_back(named != each->runs.end() ? *named : each->runs.front());
    }
    return runs;
}

std::vector<Case> casesOf(std::span<const Run* const> runs, bool sweepsApart) {
    const auto keyOf = [&](const Run* run) { return run->caseKey() + (sweepsApart ? sweepKey(*run) : ""); };
    std::vector<Case> cases;
    for (Runs& repeats : splitBy(Runs(runs.begin(), runs.end()), keyOf)) cases.push_back({std::move(repeats)});
    std::vector<const Case*> all(cases.size());
    std::ranges::transform(cases, all.begin(), [](const Case& each) { return &each; });
    for (auto each = cases.begin(); std::string& label : distinguishingLabels(representatives(all)))
        (each++)->label = std::move(label);
    return cases;
}

}  // namespace gfnprof::compare
