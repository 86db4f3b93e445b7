#include "compare/explain.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/baseline.h"
#include "compare/fairness.h"
#include "config/backends.h"

namespace gfnprof::compare {
namespace {

std::size_t fewerRepeats(const Row& row) {
    return std::min(row.candidate->runs.size(), row.baseline->runs.size());
}

trace::StepTable profileOf(const Case& each) {
    trace::StepTable table;
    for (const Run* run : each.runs) {
        if (!run->profile) continue;
        trace::addTable(table.operators, run->profile->operators);
        table.steps += static_cast<double>(run->profile->steps);
    }
    return table;
}

std::string signedTime(double microseconds) {
    return (microseconds < 0 ? "−" : "+") + text::duration(std::abs(microseconds) / 1e6);
}

std::string largestOf(const std::string& lead, const std::vector<trace::Difference>& differences) {
    std::vector<std::string> parts;
    for (const trace::Difference& row : differences) {
        if (parts.size() == 4 || std::abs(row.deltaUs()) <= 0.05 * std::abs(differences.front().deltaUs())) break;
        parts.push_back(row.name + " " + signedTime(row.deltaUs()) +
                        (row.share > 0 && row.share <= 1 ? " (" + text::fixed(100 * row.share, 0) + "%)" : ""));
    }
    return parts.empty() ? "" : lead + text::join(parts, ", ") + ".";
}

std::string describeCompiling(const Row& row) {
    if (std::isnan(row.payoffIterations)) return {};
    const std::string cost = "Compiling takes " + text::duration(row.candidate->compileSeconds());
    if (std::isinf(row.payoffIterations)) return cost + " and never pays off.";
    return cost + " and pays off at " + payoffText(row.payoffIterations) +
           (row.verdict == stats::Verdict::Faster ? "." : ", if the speed-up is real.");
}

std::string describeTarget(const Row& row, const std::string& what, const std::optional<double>& target,
                           double (Case::*seconds)(double) const) {
    if (!target) return {};
    const auto said = [&](const Case& each, const std::string& label) {
        const double time = (each.*seconds)(*target);
        if (std::isnan(time)) return label + " did not record it";
        return label + (std::isinf(time) ? " does not reach it" : " takes " + text::duration(time));
    };
    return "To " + what + " " + text::exact(*target) + ": " + said(*row.candidate, row.label) +
           (row.baseline != nullptr ? ", and " + said(*row.baseline, row.baselineLabel) : "") + ".";
}

std::string describeOutliers(const Case& each, const std::string& label) {
    std::int64_t iterations = 0;
    for (const Run* run : each.runs) iterations += std::ssize(stats::outliers(run->timed.ms));
    std::vector<std::string> parts;
    if (iterations > 0) parts.push_back(text::counted(iterations, "iteration"));
    for (const std::size_t index : stats::outliers(each.each(&Summary::medianMs)))
        parts.push_back("run " + each.runs[index]->id + " at " + text::significant(each.runs[index]->summary.medianMs) +
                        " ms");
    return parts.empty() ? "" : "Outliers of " + label + ", which are kept: " + text::join(parts, "; ") + ".";
}

/// "5", or "3 to 5".
std::string spread(std::vector<std::int64_t> values) {
    const auto [least, most] = std::ranges::minmax(values);
    return text::grouped(least) + (least == most ? "" : " to " + text::grouped(most));
}

}  // namespace

bool needsRepeats(const Row& row) {
    return row.baseline != nullptr && row.verdict == stats::Verdict::Inconclusive && fewerRepeats(row) < kEnoughRepeats;
}

std::string verdictSentence(const Row& row, const Options& options) {
    if (row.baseline == nullptr)
        return row.label + (row.speedup.value == 1 ? " is the baseline." : " has no baseline.");
    const stats::Estimate& speedup = row.speedup;
    const std::string ratio = text::significant(speedup.value) + "× as fast as " + row.baselineLabel;
    const std::string interval =
        " (95% interval " + text::significant(speedup.low) + " to " + text::significant(speedup.high) + ")";
    const std::string noise = text::significant(100 * options.noise) + "%";
    switch (row.verdict) {
        case stats::Verdict::Faster:
            return row.label + " is faster: " + ratio + interval + ".";
        case stats::Verdict::Slower:
            return row.label + " is slower: " + ratio + interval + ".";
        case stats::Verdict::Same:
            return row.label + " is the same within " + noise + ": " + ratio + interval + ".";
        case stats::Verdict::Inconclusive:
            break;
    }
    if (std::isnan(speedup.low))
        return row.label + " measured " + ratio +
               ", but one repeat is too few to say how sure that is. Run more repeats.";
    return row.label + " measured " + ratio + interval + ", which does not settle whether they differ by more than " +
           noise + "." +
           (needsRepeats(row) ? " " + std::to_string(fewerRepeats(row)) + " repeats are too few; run more." : "");
}

std::vector<trace::Difference> phaseDifferences(const Row& row) {
    if (row.baseline == nullptr || row.candidate->phases().empty() || row.baseline->phases().empty()) return {};
    const auto tableOf = [](const Case& each) {
        trace::StepTable table;
        for (const PhaseTime& phase : each.phases()) table.operators.push_back({phase.name, 1, 1000 * phase.ms});
        return table;
    };
    return trace::diffTables(tableOf(*row.baseline), tableOf(*row.candidate));
}

std::vector<trace::Difference> operatorDifferences(const Row& row) {
    if (row.baseline == nullptr) return {};
    const trace::StepTable base = profileOf(*row.baseline);
    const trace::StepTable other = profileOf(*row.candidate);
    return base.steps > 0 && other.steps > 0 ? trace::diffTables(base, other) : std::vector<trace::Difference>();
}

std::vector<std::string> explanation(const Row& row, const Options& options) {
    const std::vector<std::string> changes = differingOptions(row);
    std::vector<std::string> sentences{
        largestOf("Phases, by mean time an iteration: ", phaseDifferences(row)),
        largestOf("Operators, by self CPU time a profiled step: ", operatorDifferences(row)),
        describeCompiling(row),
        describeTarget(row, "L1", options.targetL1, &Case::secondsToL1),
        describeTarget(row, "loss", options.targetLoss, &Case::secondsToLoss),
        describeOutliers(*row.candidate, row.label),
        row.baseline != nullptr ? describeOutliers(*row.baseline, row.baselineLabel) : "",
        changes.empty() ? "" : "Options: " + text::join(changes, ", ") + "."};
    std::erase(sentences, "");
    return sentences;
}

std::string describeLeftOut(const Comparison& comparison) {
    std::vector<std::string> parts;
    for (const Runs& alike : splitBy(comparison.leftOut, [](const Run* run) { return run->stateText(); }))
        parts.push_back(text::grouped(std::ssize(alike)) + " " + alike.front()->stateText());
    return parts.empty() ? "" : "Runs left out: " + text::join(parts, ", ") + ".";
}

std::string describeMachines(std::span<const Run* const> runs) {
    std::vector<std::string> parts;
    std::vector<config::Choice> facts{{"cpu"}, {"gpu"}, {"jax", "JAX"}, {"gfnprof", "gfnprof"}};
    facts.insert(facts.begin() + 2, config::backendLibraries().begin(), config::backendLibraries().end());
    for (const config::Choice& fact : facts) {
        std::vector<std::string> values;
        for (const Run* run : runs) {
            const std::string value = run->machine.textOr(fact.name);
            if (!value.empty() && std::ranges::count(values, value) == 0) values.push_back(value);
        }
        if (!values.empty()) parts.push_back(text::sentences({fact.label, text::join(values, " and ")}));
    }
    return parts.empty() ? "" : text::join(parts, ", ") + ".";
}

std::string describeMethod(const Comparison& comparison, bool withStatistics) {
    if (comparison.used.empty()) return {};
    std::vector<std::int64_t> timed;
    std::vector<std::int64_t> warmup;
    std::vector<std::int64_t> repeats;
    for (const Run* run : comparison.used) {
        timed.push_back(run->summary.iterations);
        warmup.push_back(run->config.get(opt::warmupIters).value_or(std::ssize(run->warmup.ms)));
    }
    for (const Case& each : *comparison.cases) repeats.push_back(std::ssize(each.runs));
    const std::int64_t most = std::ranges::max(repeats);
    const std::string iterations = spread(timed) + " timed iterations after " + spread(warmup) + " of warm-up";
    const std::string counts = iterations + (most == 1 ? ", run once" : ", in " + spread(repeats) + " repeats");
    if (!withStatistics) return counts + ".";
    if (most == 1) return counts + ", so there are no intervals.";
    return counts + ". A time is the " + (most >= 5 ? "20%-trimmed " : "") +
           "geometric mean of the repeats' medians, and intervals are 95% over repeats (" +
           (most >= 5 ? "Yuen" : "Welch") + ").";
}

}  // namespace gfnprof::compare
