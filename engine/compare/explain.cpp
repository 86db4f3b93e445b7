#include "compare/explain.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/baseline.h"
#include "compare/fairness.h"
#include "compare/losses.h"
#include "compare/reasons.h"
#include "config/backends.h"

namespace gfnprof::compare {
namespace {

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

std::string describeStatistics(const Comparison& comparison, std::int64_t mostRepeats) {
    std::int64_t paired = 0;
    std::int64_t unpaired = 0;
    for (const Row& row : comparison.rows) {
        if (row.baseline != nullptr) ++(row.speedup.pairs.empty() ? unpaired : paired);
    }
    const std::string time = mostRepeats == 1
                                 ? ""
                                 : std::string("A time is the ") + (mostRepeats >= 5 ? "20%-trimmed " : "") +
                                       "geometric mean of the repeats' medians.";
    const std::string byRepeats = mostRepeats == 1 ? "there are no intervals"
                                                   : std::string("intervals are 95% over repeats (") +
                                                         (mostRepeats >= 5 ? "Yuen" : "Welch") + ")";
    if (paired == 0)
        return text::sentences(
            {time, (unpaired > 0 ? "The cases did not take turns, so they are unpaired, and " : "For each, ") +
                       byRepeats + "."});
    return text::sentences(
        {time,
         "The cases took turns, and a speed-up is the median ratio in a round, with its 95% interval " +
             std::string(mostRepeats > 2 ? "over repeats." : "from the rounds."),
         unpaired > 0 ? "In " + text::counted(unpaired, "comparison") + " they did not, and " + byRepeats + "." : ""});
}

}  // namespace

std::vector<std::string> explanationByCode(const Row& row, const Options& options) {
    std::vector<std::string> sentences{
        describeReasons(codeReasons(row, options, trace::CodeUnit::Line), "Lines", "mean iterations"),
        describeReasons(codeReasons(row, options, trace::CodeUnit::Function), "Functions", "mean iterations"),
        describeLosses(row)};
    std::erase(sentences, "");
    return sentences;
}

std::vector<std::string> explanation(const Row& row, const Options& options) {
    const std::vector<std::string> changes = differingOptions(row);
    std::vector<std::string> sentences{
        describeReasons(phaseReasons(row, options), "Phases", "the medians"),
        describeReasons(operatorReasons(row, options), "Operators", "profiled steps, with the profiler's overhead"),
        describeCompiling(row),
        describeTarget(row, "L1", options.targetL1, &Case::secondsToL1),
        describeTarget(row, "loss", options.targetLoss, &Case::secondsToLoss),
        describeOutliers(*row.candidate, row.label),
        row.baseline != nullptr ? describeOutliers(*row.baseline, row.baselineLabel) : "",
        changes.empty() ? "" : "Options: " + text::join(changes, ", ") + "."};
    std::erase(sentences, "");
    const std::vector<std::string> byCode = explanationByCode(row, options);
    sentences.insert(sentences.begin(), byCode.begin(), byCode.end());
    return sentences;
}

std::string describeLeftOut(const Comparison& comparison) {
    std::vector<std::string> parts;
    for (const Runs& alike : splitBy(comparison.leftOut, [](const Run* run) { return run->stateText(); }))
        parts.push_back(text::grouped(std::ssize(alike)) + " " + alike.front()->stateText());
    const auto ranks = std::ssize(comparison.otherRanks);
    return text::sentences({parts.empty() ? "" : "Runs left out: " + text::join(parts, ", ") + ".",
                            ranks == 0 ? ""
                                       : "A launch counts once, by its lowest rank, which leaves out " +
                                             text::counted(ranks, "run") + " of other ranks."});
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
    return text::sentences(
        {counts + ".", withStatistics ? describeStatistics(comparison, most) : "", describeDisagreements(comparison)});
}

}  // namespace gfnprof::compare
