#include "compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "compare/baseline.h"
#include "config/options.h"
#include "config/same_case.h"
#include "config/script.h"
#include "report/labels.h"

namespace gfnprof::compare {
namespace {

using Group = std::vector<const Case*>;

/// Of the option that has this value. Empty if none has.
std::string keyWithValue(const Case& each, const std::string& wanted) {
    std::string words = text::lower(wanted);
    std::ranges::replace(words, '-', '_');
    const Values& config = each.first().config;
    const auto found = std::ranges::find_if(config, [&](const auto& entry) {
        std::string value = text::lower(toText(entry.second));
        std::ranges::replace(value, '-', '_');
        return words == entry.first + "=" + value ||
               words == config::parameterName(entry.first).value_or("") + "=" + value ||
               (words == value && std::holds_alternative<std::string>(entry.second));
    });
    return found != config.end() ? found->first : "";
}

bool isNamed(const Case& each, const std::string& wanted) {
    return text::lower(each.label) == text::lower(wanted) || std::ranges::count(each.runs, wanted, &Run::id) > 0;
}

/// All that `--baseline` could be.
std::vector<std::string> namesFor(const Group& all) {
    std::vector<std::string> names;
    for (const Case* each : all) {
        names.insert(names.end(), {each->label, each->first().id});
        for (const auto& [key, value] : each->first().config) {
            names.push_back(key + "=" + toText(value));
            if (std::holds_alternative<std::string>(value)) names.push_back(toText(value));
        }
    }
    return names;
}

/// Equal for cases that train the same, however they are compiled.
std::string workOf(const Case* each) {
    Values config = config::caseIdentity(eagerConfig(each->first()));
    config.erase(opt::backend);
    return config.key();
}

bool isEager(const Case* candidate) {
    return candidate->first().config.textOr(opt::compile) == "eager";
}

bool isOfRevision(const Case* candidate) {
    return candidate->first().isOfRevision();
}

/// Is equal for the cases of a script that differ only in its code.
std::string withoutCode(const Case* candidate) {
    return keyWithoutCode(config::caseIdentity(candidate->first().config));
}

/// Infinite between workloads, unless `key` says that those are what is compared.
double distanceBetween(const Run& candidate, const Run& baseline, const std::string& key) {
    double differences = candidate.settings.textOr(opt::sweep) == baseline.settings.textOr(opt::sweep) ? 0 : 0.5;
    for (const auto& [name, value] : candidate.config) {
        if (name == key || toText(value) == config::effectiveText(baseline.config, name)) continue;
        differences += name == opt::env || name == opt::loss ? std::numeric_limits<double>::infinity() : 1;
    }
    return differences;
}

/// Each case joins the most similar one that has the wanted value.
std::vector<Group> groupsAround(const Group& all, const std::string& wanted) {
    Group baselines = all;
    std::erase_if(baselines, [&](const Case* each) { return keyWithValue(*each, wanted).empty(); });
    return splitBy(all, [&](const Case* each) {
        const auto distance = [&](const Case* baseline) {
            return baseline == each
                       ? -1
                       : distanceBetween(each->first(), baseline->first(), keyWithValue(*baseline, wanted));
        };
        const auto nearest = std::ranges::min_element(baselines, {}, distance);
        return std::isinf(distance(*nearest)) ? workOf(each) : std::to_string(nearest - baselines.begin());
    });
}

std::vector<Group> groupsOf(const Group& all, const Options& options) {
    const auto isCompared = [](const Group& group) { return group.size() > 1; };
    if (options.sweepsApart) {
        std::vector<Group> same =
            splitBy(all, [](const Case* each) { return config::caseIdentity(each->first().config).key(); });
        if (std::ranges::any_of(same, isCompared)) return same;
    }
    if (std::ranges::any_of(all, isOfRevision)) {
        std::vector<Group> edits = splitBy(all, withoutCode);
        if (std::ranges::all_of(edits, isCompared)) return edits;
    }
    std::vector<Group> coarse = splitBy(all, [](const Case* each) {
        return each->first().config.textOr(opt::env) + "\n" + each->first().config.textOr(opt::loss);
    });
    if (coarse.size() == 1 && !options.prefersEager && !comparesLibraries(all)) return coarse;
    // Where every further setting has its own eager case, that is the fair baseline.
    std::vector<Group> fine = splitBy(all, workOf);
    if (std::ranges::all_of(fine, isCompared)) return fine;
    // A case that its peers have skipped stays alone, lest the others be compared across scenarios.
    if (comparesLibraries(all) && std::ranges::any_of(fine, isCompared)) return fine;
    return std::ranges::any_of(coarse, isCompared) ? coarse : std::vector<Group>{all};
}

Row compareWith(const Case& candidate, const Case& baseline, double noise) {
    Row row{&candidate, &baseline};
    row.speedup = speedupOf(candidate, baseline);
    row.verdict = stats::verdictOf(row.speedup, noise);
    const bool onlyCompilesOtherwise =
        candidate.first().isForeign() ||
        (isOfRevision(&baseline) && withoutCode(&candidate) == withoutCode(&baseline)) ||
        (workOf(&candidate) == workOf(&baseline) &&
         config::caseIdentity(candidate.first().config) != config::caseIdentity(baseline.first().config));
    if (onlyCompilesOtherwise) row.payoffIterations = payoffOf(candidate, baseline);
    return row;
}

void addGroup(Comparison& result, Group group, const std::string& title,
              const std::function<bool(const Case*)>& isBaseline) {
    const std::vector<std::string> labels = distinguishingLabels(representatives(group));
    const auto found = std::ranges::find_if(group, isBaseline);
    const Case* baseline = found != group.end() ? *found : nullptr;
    const auto start = std::ssize(result.rows);
    for (std::size_t index = 0; index < group.size(); ++index) {
        const Case& candidate = *group[index];
        Row row = baseline != nullptr && baseline != &candidate
                      ? compareWith(candidate, *baseline, result.options.noise)
                      : Row{&candidate};
        if (baseline == &candidate) row.speedup.typical.value = row.speedup.total.value = 1;
        row.group = title;
        row.label = labels[index];
        if (row.baseline != nullptr) row.baselineLabel = labels[found - group.begin()];
        result.rows.insert(baseline == &candidate ? result.rows.begin() + start : result.rows.end(), std::move(row));
    }
}

std::vector<Mean> meansOf(std::vector<Row> rows) {
    std::erase_if(rows, [](const Row& row) { return row.baseline == nullptr; });
    std::vector<Mean> means;
    for (const auto& same : splitBy(rows, [](const Row& row) { return row.label + "\n" + row.baselineLabel; })) {
        const auto meanOf = [&](stats::Estimate stats::Speedups::* kind) {
            std::vector<stats::Estimate> ratios(same.size());
            std::ranges::transform(same, ratios.begin(), [kind](const Row& row) { return row.speedup.*kind; });
            return stats::geometricMean(ratios);
        };
        if (same.size() > 1)
            means.push_back({same.front().label, same.size(), {meanOf(&Speedup::typical), meanOf(&Speedup::total)}});
    }
    return means;
}

const Case* defaultBaselineOf(const Group& group, bool prefersEager) {
    if (const auto old = std::ranges::find_if(group, isOfRevision); old != group.end()) return *old;
    const auto eager = std::ranges::find_if(group, isEager);
    return (prefersEager || comparesLibraries(group)) && eager != group.end() ? *eager : group.front();
}

Group allOf(const std::vector<Case>& cases) {
    Group all(cases.size());
    std::ranges::transform(cases, all.begin(), [](const Case& each) { return &each; });
    return all;
}

/// Two runs, or one case from several sweeps, can only be meant as before and after.
std::vector<Case> casesToCompare(const Runs& runs, Options& options) {
    std::vector<Case> cases = casesOf(runs, options.sweepsApart);
    if (cases.size() != 1) return cases;
    const auto sweepOf = [](const Run* run) { return run->settings.textOr(opt::sweep); };
    if (splitBy(runs, sweepOf).size() > 1) {
        options.sweepsApart = true;
        cases = casesOf(runs, true);
    }
    if (cases.size() != 1 || !options.comparesTwoRuns || runs.size() != 2) return cases;
    return {{{runs[0]}, runs[0]->id}, {{runs[1]}, runs[1]->id}};
}

/// Equal cases of different sweeps may also be named by their number, as in "step #2". That gives a run's id.
std::string withNumberResolved(const std::string& wanted, const Group& all) {
    if (wanted.find(" #") == std::string::npos) return wanted;
    const std::vector<std::string> labels = distinguishingLabels(representatives(all), false);
    const auto found = std::ranges::find(labels, text::lower(wanted), text::lower);
    return found != labels.end() ? all[found - labels.begin()]->first().id : wanted;
}

/// Without an interval to show a lone spike, each run's longest iteration is left out.
double meanWithoutLongest(const Case& repeats) {
    std::vector<double> means;
    for (const Run* run : repeats.runs) {
        const std::vector<double>& ms = run->timed.ms;
        means.push_back(ms.size() < 2 ? run->summary.meanMs
                                      : (stats::sum(ms) - std::ranges::max(ms)) / static_cast<double>(ms.size() - 1));
    }
    return stats::mean(means);
}

}  // namespace

Comparison compareRuns(std::span<const Run* const> runs, Options options) {
    Comparison result;
    for (const Run* run : runs) {
        const bool isUnderWay = options.takesRunning && run->status == Status::Running && run->summary.iterations > 0;
        (run->isFullyTimed() || isUnderWay ? result.used : result.leftOut).push_back(run);
    }
    if (!options.comparesTwoRuns || result.used.size() != 2) result.otherRanks = takeOtherRanks(result.used);
    const auto cases = std::make_shared<std::vector<Case>>(casesToCompare(result.used, options));
    result.cases = cases;
    result.options = std::move(options);
    if (result.used.empty()) return result;

    const Group all = allOf(*result.cases);
    const std::string wanted = withNumberResolved(result.options.baseline, all);
    const bool namesOne = std::ranges::any_of(all, [&](const Case* each) { return isNamed(*each, wanted); });
    const auto matches = [&](const Case* each) {
        return namesOne ? isNamed(*each, wanted) : !keyWithValue(*each, wanted).empty();
    };
    if (!wanted.empty() && std::ranges::none_of(all, matches)) {
        std::vector<std::string> labels(std::min<std::size_t>(all.size(), 6));
        std::ranges::transform(std::span(all).first(labels.size()), labels.begin(), &Case::label);
        throw config::UsageError("--baseline: '" + wanted +
                                 "' is no run id, label or option value of these cases: " + text::join(labels, "; ") +
                                 (all.size() > labels.size() ? "; …" : ".") + text::suggestion(wanted, namesFor(all)));
    }

    const bool isOne = !wanted.empty() && std::ranges::count_if(all, matches) == 1;
    std::vector<Group> groups{all};
    if (!isOne) groups = wanted.empty() || namesOne ? groupsOf(all, result.options) : groupsAround(all, wanted);
    std::vector<Runs> members(groups.size());
    std::ranges::transform(groups, members.begin(), [](const Group& group) { return representatives(group); });
    const std::vector<std::string> titles = groupLabels(members);
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const Case* usual = defaultBaselineOf(groups[index], groups.size() > 1 || result.options.prefersEager);
        addGroup(result, groups[index], titles[index],
                 [&](const Case* each) { return wanted.empty() ? each == usual : matches(each); });
    }
    const Names& names = result.options.names;
    for (Case& each : *cases) each.label = names(each.label);
    for (Row& row : result.rows) {
        for (std::string* label : {&row.group, &row.label, &row.baselineLabel}) *label = names(*label);
    }
    result.means = meansOf(result.rows);
    return result;
}

bool comparesLibraries(const std::vector<const Case*>& cases) {
    const auto byBackend = splitBy(cases, [](const Case* each) { return each->first().config.textOr(opt::backend); });
    const auto isOwn = [](const Case* each) { return !each->first().isScript(); };
    const auto lacksEager = [](const Group& alike) { return std::ranges::none_of(alike, isEager); };
    return byBackend.size() > 1 && std::ranges::all_of(cases, isOwn) && std::ranges::any_of(byBackend, lacksEager);
}

Grouping groupRuns(const Runs& runs, Options options) {
    const auto cases = std::make_shared<const std::vector<Case>>(casesToCompare(runs, options));
    return {cases, runs.empty() ? std::vector<Group>() : groupsOf(allOf(*cases), options)};
}

std::vector<std::size_t> defaultBaselines(std::span<const Run* const> runs, bool prefersEager) {
    std::vector<Case> cases;
    for (const Run* run : runs) cases.push_back({{run}});
    const std::vector<Group> groups = groupsOf(allOf(cases), {.prefersEager = prefersEager});
    std::vector<std::size_t> baselines(runs.size());
    for (const Group& group : groups) {
        const Case* baseline = defaultBaselineOf(group, groups.size() > 1 || prefersEager);
        for (const Case* member : group) baselines[member - cases.data()] = baseline - cases.data();
    }
    return baselines;
}

std::optional<double> Row::unequalWork() const {
    if (baseline == nullptr) return std::nullopt;
    const double ratio = candidate->meanOf(&Summary::meanTransitions) / baseline->meanOf(&Summary::meanTransitions);
    return std::isfinite(std::log(ratio)) && std::abs(std::log(ratio)) > std::log(1.05) ? std::optional(ratio)
                                                                                        : std::nullopt;
}

std::optional<Slowdown> slowdownBeyond(const Row& row, double limit) {
    if (row.baseline == nullptr) return std::nullopt;
    const auto& [typical, total] = static_cast<const stats::Speedups&>(row.speedup);
    const bool totalIsSure = std::isnan(total.high)
                                 ? meanWithoutLongest(*row.candidate) > (1 + limit) * meanWithoutLongest(*row.baseline)
                                 : total.high < 1;
    std::optional<Slowdown> worst;
    for (const Slowdown& found : {Slowdown{(1 / typical.value) - 1, false, !(typical.high >= 1)},
                                  Slowdown{(1 / total.value) - 1, true, totalIsSure}}) {
        if (found.share > limit && (!worst || (found.isSure && !worst->isSure))) worst = found;
    }
    return worst;
}

}  // namespace gfnprof::compare
