#include "compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "compare/baseline.h"
#include "config/options.h"
#include "config/same_case.h"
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
    std::vector<Group> coarse = splitBy(all, [](const Case* each) {
        return each->first().config.textOr(opt::env) + "\n" + each->first().config.textOr(opt::loss);
    });
    if (coarse.size() == 1 && !options.prefersEager) return coarse;
    // Where every further setting has its own eager case, that is the fair baseline.
    std::vector<Group> fine = splitBy(all, workOf);
    if (std::ranges::all_of(fine, isCompared)) return fine;
    return std::ranges::any_of(coarse, isCompared) ? coarse : std::vector<Group>{all};
}

Row compareWith(const Case& candidate, const Case& baseline, double noise) {
    Row row{&candidate, &baseline};
    row.speedup = stats::speedupOverRepeats(baseline.each(&Summary::medianMs), candidate.each(&Summary::medianMs));
    row.verdict = stats::verdictOf(row.speedup, noise);
    const double cost =
        candidate.compileSeconds() - (std::isnan(baseline.compileSeconds()) ? 0 : baseline.compileSeconds());
    const bool onlyCompilesOtherwise =
        candidate.first().isScript() ||
        (workOf(&candidate) == workOf(&baseline) &&
         config::caseIdentity(candidate.first().config) != config::caseIdentity(baseline.first().config));
    if (cost > 0 && onlyCompilesOtherwise)
        row.payoffIterations = stats::payoffIterations(cost, baseline.medianMs().value, candidate.medianMs().value);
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
        if (baseline == &candidate) row.speedup.value = 1;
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
        std::vector<stats::Estimate> ratios(same.size());
        std::ranges::transform(same, ratios.begin(), &Row::speedup);
        if (same.size() > 1) means.push_back({same.front().label, same.size(), stats::geometricMean(ratios)});
    }
    return means;
}

}  // namespace

Comparison compareRuns(std::span<const Run* const> runs, Options options) {
    Comparison result;
    for (const Run* run : runs) (run->isFullyTimed() ? result.used : result.leftOut).push_back(run);
    // One case from several sweeps can only be meant as before and after.
    options.sweepsApart = options.sweepsApart || casesOf(result.used).size() == 1;
    result.cases = std::make_shared<const std::vector<Case>>(casesOf(result.used, options.sweepsApart));
    result.options = std::move(options);
    if (result.used.empty()) return result;

    Group all(result.cases->size());
    std::ranges::transform(*result.cases, all.begin(), [](const Case& each) { return &each; });
    const std::string& wanted = result.options.baseline;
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
    const auto isEager = [](const Case* each) { return each->first().config.textOr(opt::compile) == "eager"; };
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const bool takesEager =
            (groups.size() > 1 || result.options.prefersEager) && std::ranges::any_of(groups[index], isEager);
        addGroup(result, groups[index], titles[index],
                 [&](const Case* each) { return wanted.empty() ? !takesEager || isEager(each) : matches(each); });
    }
    result.means = meansOf(result.rows);
    return result;
}

bool isSlowerBy(const Row& row, double share) {
    return row.baseline != nullptr && 1 / row.speedup.value > 1 + share && !(row.speedup.high >= 1);
}

}  // namespace gfnprof::compare
