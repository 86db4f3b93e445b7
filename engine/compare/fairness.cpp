#include "compare/fairness.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/same_case.h"
#include "report/remarks.h"

namespace gfnprof::compare {
namespace {

/// The load includes the case that ran before, on as many threads.
bool wasBusy(const Run* run) {
    const double load = text::parseReal(run->machine.textOr("load_1min")).value_or(0);
    const auto cores = static_cast<double>(run->machine.get(IntegerKey("cores")).value_or(1));
    return load - static_cast<double>(run->config.get(opt::threads).value_or(1)) > std::max(0.75, cores / 2);
}

/// The first fifth is slower than the next, and not for having more transitions.
bool hadNotSettled(const Run* run) {
    if (run->prepared && run->prepared->compiled.recompilations > 0) return true;
    const std::size_t fifth = run->timed.size() / 5;
    if (fifth < 3) return false;
    const auto fall = [&](std::span<const double> values) {
        return stats::quantile(values.first(fifth), 0.5) / stats::quantile(values.subspan(fifth, fifth), 0.5);
    };
    return fall(run->timed.ms) > 1.15 * std::fmax(1.0, fall(run->timed.transitions));
}

/// A reader who divides the medians should be told why that is further than this from a paired speed-up.
constexpr double kMostBetweenRatios = 1.1;

/// The fastest and the slowest of a case's sweeps, or else of its repeats.
struct Disagreement {
    bool isOfSweeps = false;
    Case fastest;
    Case slowest;

    std::string range() const {
        return text::significant(fastest.medianMs().value) + " to " + text::significant(slowest.medianMs().value) +
               " ms";
    }
};

std::optional<Disagreement> disagreementIn(const Case& repeats) {
    for (const bool bySweep : {true, false}) {
        std::vector<Case> parts;
        for (Runs& runs : splitBy(repeats.runs,
                                  [&](const Run* run) { return bySweep ? run->settings.textOr(opt::sweep) : run->id; }))
            parts.push_back({std::move(runs)});
        const auto timeOf = [](const Case& part) { return part.medianMs().value; };
        const auto [fastest, slowest] = std::ranges::minmax_element(parts, {}, timeOf);
        if (timeOf(*slowest) > (bySweep ? 1.25 : 1.5) * timeOf(*fastest))
            return Disagreement{bySweep, *fastest, *slowest};
    }
    return std::nullopt;
}

std::string warningOf(const Disagreement& found, const std::string& label) {
    if (found.isOfSweeps)
        return "The sweeps of " + label + " disagree: their medians run from " + found.range() +
               ", and are pooled here. --sweeps-apart, or Sweeps apart in the window, compares them.";
    return "The repeats of " + label + " disagree: their medians run from " + found.range() + ". `gfnprof compare " +
           text::shellWord(found.fastest.first().id) + " " + text::shellWord(found.slowest.first().id) +
           "` compares the two.";
}

void warnOfPairing(std::vector<std::string>& warnings, const Row& row) {
    const auto pairs = std::ssize(row.speedup.pairs);
    const auto sweepsOf = [](const Case& side) {
        std::set<std::string> sweeps;
        for (const Run* run : side.runs) sweeps.insert(run->settings.textOr(opt::sweep, run->id));
        return sweeps;
    };
    const double ofMedians = row.baseline->medianMs().value / row.candidate->medianMs().value;
    if (pairs > 0 && std::abs(std::log(ofMedians / row.speedup.typical.value)) > std::log(kMostBetweenRatios)) {
        warnings.push_back("The two medians alone would give " + text::ratio(ofMedians) +
                           ", since the times change much during a run. The speed-up compares the same iterations.");
    }
    if (pairs > 0 && pairs < std::ssize(row.candidate->runs)) {
        warnings.push_back("The speed-up is of the " + std::to_string(pairs) + " of " +
                           text::counted(std::ssize(row.candidate->runs), "run") + " of " + row.label +
                           " that took turns with " + row.baselineLabel + ".");
    } else if (pairs == 0 && sweepsOf(*row.candidate) != sweepsOf(*row.baseline)) {
        warnings.emplace_back(
            "They were not run interleaved in one sweep, so the interval leaves out how the machine changed between "
            "them.");
    } else if (pairs == 0 && row.candidate->first().settings.get(opt::turns).value_or(false)) {
        warnings.emplace_back(
            "They are unpaired: they were in different groups, did not fit in memory together, or were resumed apart.");
    }
}

void warnOfCase(std::vector<std::string>& warnings, const Case& each, const std::string& label) {
    const auto repeats = std::ssize(each.runs);
    if (const auto found = disagreementIn(each)) warnings.push_back(warningOf(*found, label));
    if (const auto busy = std::ranges::count_if(each.runs, wasBusy); busy > 0)
        warnings.push_back("The machine was busy at the start of " + std::to_string(busy) + " of " +
                           text::counted(repeats, "run") + " of " + label + ".");
    if (2 * std::ranges::count_if(each.runs, hadNotSettled) > repeats)
        warnings.push_back("The warm-up of " + label +
                           " had not settled: it was still compiling or getting faster. Raise the warm-up.");
    if (each.first().machine.has(kPartlyTimedOn))
        warnings.push_back(label + " was resumed elsewhere, and partly timed with " +
                           each.first().machine.textOr(kPartlyTimedOn) + ".");
    std::set<std::string> said;
    for (const Run* run : each.runs) {
        if (run->unread) warnings.push_back(label + ", run " + run->id + ": " + describeUnreadLines(*run));
        for (const Remark& remark : run->remarks) {
            if (remark.isWarning && said.insert(remark.text).second) warnings.push_back(label + ": " + remark.text);
        }
    }
    if (each.first().isForeign() && each.first().machine.has("gpu") && !each.first().config.has("sync_cuda"))
        warnings.push_back(label + " used a GPU without sync_cuda, so its times may be only the CPU's.");
}

}  // namespace

std::vector<std::string> warningsOf(const Row& row) {
    std::vector<std::string> warnings;
    warnOfCase(warnings, *row.candidate, row.label);
    if (row.baseline == nullptr) return warnings;
    warnOfCase(warnings, *row.baseline, row.baselineLabel);

    const auto warnOfFacts = [&](const std::string& lead, std::span<const std::string> keys) {
        std::vector<std::string> changes;
        for (const std::string& key : keys) {
            const std::string from = row.baseline->first().machine.textOr(key);
            const std::string to = row.candidate->first().machine.textOr(key);
            if (!from.empty() && !to.empty() && from != to) changes.push_back(text::join({key, from, "→", to}, " "));
        }
        if (!changes.empty()) warnings.push_back(lead + text::join(changes, ", ") + ".");
    };
    warnOfFacts("They ran on different machines: ", std::span(machineIdentity()).first(kHardwareFacts));
    warnOfFacts("Their versions differ: ", std::span(machineIdentity()).subspan(kHardwareFacts));

    if (const std::optional<double> work = row.unequalWork()) {
        warnings.push_back("The work is unequal: " + text::meanCount(row.candidate->meanOf(&Summary::meanTransitions)) +
                           " transitions an iteration against " +
                           text::meanCount(row.baseline->meanOf(&Summary::meanTransitions)) +
                           ". Per transition the speed-up is " + text::ratio(row.speedup.typical.value * *work) +
                           " in a typical iteration.");
    }
    const auto stepsOf = [](const Case* side) { return side->first().prepared.value_or(Prepared()).iterationSteps; };
    if (const auto ours = stepsOf(row.candidate), theirs = stepsOf(row.baseline); ours * theirs > 0 && ours != theirs) {
        warnings.push_back("An iteration is not the same in both: it has " + text::counted(ours, "optimiser step") +
                           " against " + text::grouped(theirs) +
                           ". --steps-per-iteration or --iteration-end sets one rule.");
    }
    warnOfPairing(warnings, row);
    const Values& old = row.baseline->first().config;
    if (config::runsScript(old) && old.has(opt::revision) &&
        old.textOr(opt::source) == row.candidate->first().config.textOr(opt::source))
        warnings.push_back("The Python files that they import are the same as at " + old.textOr(opt::revision) + ".");
    return warnings;
}

std::string describeDisagreements(const Comparison& comparison) {
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string> parts;
    for (const Case& repeats : *comparison.cases) {
        if (const auto found = disagreementIn(repeats))
            parts.push_back(repeats.label + " (" + (found->isOfSweeps ? "sweeps" : "repeats") + " of " +
                            found->range() + ")");
    }
    if (const std::size_t count = parts.size(); count > kMostNamed) {
        parts.resize(kMostNamed);
        parts.push_back("and " + std::to_string(count - kMostNamed) + " more");
    }
    return parts.empty() ? "" : "Medians that disagree are pooled for " + text::join(parts, ", ") + ".";
}

std::vector<std::string> differingOptions(const Row& row) {
    std::vector<std::string> changes;
    if (row.baseline == nullptr) return changes;
    const Values& from = row.baseline->first().config;
    const Values& to = row.candidate->first().config;
    Values both = from;
    for (const auto& [key, value] : to) both.set(key, value);
    // The knobs of another environment, or all of a script's, would bury the rest.
    const bool alike = from.textOr(opt::env) == to.textOr(opt::env);
    for (const std::string& key : config::orderedKeys(both)) {
        const std::string before = config::effectiveText(from, key);
        const std::string after = config::effectiveText(to, key);
        if (before != after && (alike || (from.has(key) && to.has(key))))
            changes.push_back(text::join({key, before, "→", after}, " "));
    }
    return changes;
}

}  // namespace gfnprof::compare
