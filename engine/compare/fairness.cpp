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

/// Each is its kind, as a clause, and its own sentence.
using Warnings = std::vector<std::pair<std::string_view, std::string>>;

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

bool recordedWhileTimed(const Run* run) {
    return run->prepared && run->prepared->compiled.timedCudaGraphs > 0;
}

std::string_view kindOfWarning(const Remark& remark) {
    return remark.text.starts_with(kAfterGpuProfile) ? "iterations were timed after a profile of the GPU"
                                                     : "a script has a warning of its own";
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

void warnOfPairing(Warnings& warnings, const Row& row) {
    const auto pairs = std::ssize(row.speedup.pairs);
    const auto sweepsOf = [](const Case& side) {
        std::set<std::string> sweeps;
        for (const Run* run : side.runs) sweeps.insert(run->settings.textOr(opt::sweep, run->id));
        return sweeps;
    };
    const double ofMedians = row.baseline->medianMs().value / row.candidate->medianMs().value;
    if (pairs > 0 && std::abs(std::log(ofMedians / row.speedup.typical.value)) > std::log(kMostBetweenRatios)) {
        warnings.emplace_back(
            "the medians alone would give another ratio",
            "The two medians alone would give " + text::ratio(ofMedians) +
                ", since the times change much during a run. The speed-up compares the same iterations.");
    }
    if (pairs > 0 && pairs < std::ssize(row.candidate->runs)) {
        warnings.emplace_back("only some repeats took turns",
                              "The speed-up is of the " + std::to_string(pairs) + " of " +
                                  text::counted(std::ssize(row.candidate->runs), "run") + " of " + row.label +
                                  " that took turns with " + row.baselineLabel + ".");
    } else if (pairs == 0 && sweepsOf(*row.candidate) != sweepsOf(*row.baseline)) {
        warnings.emplace_back(
            "the cases are of different sweeps, so intervals leave out how the machine changed",
            "They were not run interleaved in one sweep, so the interval leaves out how the machine changed between "
            "them.");
    } else if (pairs == 0 && row.candidate->first().settings.get(opt::turns).value_or(false)) {
        warnings.emplace_back(
            "the cases could not take turns",
            "They are unpaired: they were in different groups, did not fit in memory together, or were resumed apart.");
    }
}

void warnOfCase(Warnings& warnings, const Case& each, const std::string& label) {
    const auto repeats = std::ssize(each.runs);
    if (const auto found = disagreementIn(each))
        warnings.emplace_back("the repeats of a case had medians far apart", warningOf(*found, label));
    if (const auto busy = std::ranges::count_if(each.runs, wasBusy); busy > 0)
        warnings.emplace_back("the machine was busy", "The machine was busy at the start of " + std::to_string(busy) +
                                                          " of " + text::counted(repeats, "run") + " of " + label +
                                                          ".");
    if (2 * std::ranges::count_if(each.runs, hadNotSettled) > repeats)
        warnings.emplace_back("the warm-up had not settled",
                              "The warm-up of " + label +
                                  " had not settled: it was still compiling or getting faster. Raise the warm-up.");
    if (std::ranges::any_of(each.runs, recordedWhileTimed))
        warnings.emplace_back("CUDA graphs were recorded in timed iterations",
                              "CUDA graphs were recorded in timed iterations of " + label +
                                  ", whose times include that. Raise the warm-up, or compile without CUDA graphs.");
    if (each.first().machine.has(kPartlyTimedOn))
        warnings.emplace_back("a run was resumed elsewhere", label + " was resumed elsewhere, and partly timed with " +
                                                                 each.first().machine.textOr(kPartlyTimedOn) + ".");
    std::set<std::string> said;
    for (const Run* run : each.runs) {
        if (run->unread)
            warnings.emplace_back("lines of a journal were left out",
                                  label + ", run " + run->id + ": " + describeUnreadLines(*run));
        for (const Remark& remark : run->remarks) {
            if (remark.isWarning && said.insert(remark.text).second)
                warnings.emplace_back(kindOfWarning(remark), label + ": " + remark.text);
        }
    }
    if (each.first().isForeign() && each.first().machine.has("gpu") && !each.first().config.has("sync_cuda"))
        warnings.emplace_back("a GPU was used without sync_cuda",
                              label + " used a GPU without sync_cuda, so its times may be only the CPU's.");
}

void warnOfWork(Warnings& warnings, const Row& row) {
    if (const std::optional<double> work = row.unequalWork()) {
        warnings.emplace_back(
            "the work is unequal",
            "The work is unequal: " + text::meanCount(row.candidate->meanOf(&Summary::meanTransitions)) +
                " transitions an iteration against " +
                text::meanCount(row.baseline->meanOf(&Summary::meanTransitions)) + ". Per transition the speed-up is " +
                text::ratio(row.speedup.typical.value * *work) + " in a typical iteration.");
    }
    const Values& ours = row.candidate->first().config;
    const Values& theirs = row.baseline->first().config;
    if (ours.textOr(opt::backend) == theirs.textOr(opt::backend)) return;
    for (const Values* side : {&ours, &theirs}) {
        if (std::string unlike = config::describeUnlikeWork(*side); !unlike.empty())
            warnings.emplace_back("the libraries do unlike work", std::move(unlike));
    }
}

Warnings warningsByKind(const Row& row) {
    Warnings warnings;
    warnOfCase(warnings, *row.candidate, row.label);
    if (row.baseline == nullptr) return warnings;
    warnOfCase(warnings, *row.baseline, row.baselineLabel);

    const auto warnOfFacts = [&](std::string_view kind, const std::string& lead, std::span<const std::string> keys) {
        std::vector<std::string> changes;
        for (const std::string& key : keys) {
            const std::string from = row.baseline->first().machineFact(key);
            const std::string to = row.candidate->first().machineFact(key);
            if (!from.empty() && !to.empty() && from != to) changes.push_back(text::join({key, from, "→", to}, " "));
        }
        if (!changes.empty()) warnings.emplace_back(kind, lead + text::join(changes, ", ") + ".");
    };
    warnOfFacts("the machines differ",
                "They ran on different machines: ", std::span(machineIdentity()).first(kHardwareFacts));
    warnOfFacts("the versions differ", "Their versions differ: ", std::span(machineIdentity()).subspan(kHardwareFacts));

    warnOfWork(warnings, row);
    const auto stepsOf = [](const Case* side) { return side->first().prepared.value_or(Prepared()).iterationSteps; };
    if (const auto ours = stepsOf(row.candidate), theirs = stepsOf(row.baseline); ours * theirs > 0 && ours != theirs) {
        warnings.emplace_back("an iteration is not the same in both",
                              "An iteration is not the same in both: it has " + text::counted(ours, "optimiser step") +
                                  " against " + text::grouped(theirs) +
                                  ". --steps-per-iteration or --iteration-end sets one rule.");
    }
    warnOfPairing(warnings, row);
    const Values& old = row.baseline->first().config;
    if (config::runsScript(old) && old.has(opt::revision) &&
        old.textOr(opt::source) == row.candidate->first().config.textOr(opt::source))
        warnings.emplace_back(
            "both revisions have the same code",
            "The Python files that they import are the same as at " + old.textOr(opt::revision) + ".");
    return warnings;
}

/// Leaves out a last sentence that begins with a command or a flag, which a paper's reader cannot use.
std::string withoutAdvice(const std::string& warning) {
    const std::size_t end = std::min(warning.find(". `gfnprof "), warning.find(". --"));
    return end != std::string::npos ? warning.substr(0, end + 1) : warning;
}

}  // namespace

std::vector<std::string> warningsOf(const Row& row) {
    std::vector<std::string> sentences;
    for (auto& warning : warningsByKind(row)) sentences.push_back(std::move(warning.second));
    return sentences;
}

std::vector<std::string> warningsOnce(const Comparison& comparison) {
    struct Use {
        std::string_view kind;
        std::string sentence;
        const Row* row;
    };
    const auto compared = std::ranges::count_if(comparison.rows, &Row::baseline);
    std::vector<Use> uses;
    for (const Row& row : comparison.rows) {
        if (row.baseline == nullptr && compared > 0) continue;
        for (auto& [kind, sentence] : warningsByKind(row)) uses.push_back({kind, withoutAdvice(sentence), &row});
    }
    std::vector<std::string> sentences;
    for (const auto& alike : splitBy(uses, [](const Use& use) { return std::string(use.kind); })) {
        std::set<const Row*> rows;
        std::set<std::string> wordings;
        for (const Use& use : alike) {
            rows.insert(use.row);
            wordings.insert(use.sentence);
        }
        const Row& first = *alike.front().row;
        if (compared <= 1 || (wordings.size() == 1 && std::ssize(rows) == compared)) {
            sentences.insert(sentences.end(), wordings.begin(), wordings.end());
        } else if (rows.size() == 1) {
            sentences.push_back("For " + text::sentences({first.group, first.label}) + ", " +
                                std::string(alike.front().kind) + ".");
        } else {
            sentences.push_back("In " + text::grouped(std::ssize(rows)) + " of " +
                                text::counted(compared, "comparison") + ", " + std::string(alike.front().kind) + ".");
        }
    }
    return sentences;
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
