#include "compare/verdict.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/phases.h"
#include "report/occasional_work.h"

namespace gfnprof::compare {
namespace {

using stats::Verdict;

std::size_t repeatsBehind(const Row& row) {
    return row.speedup.pairs.empty() ? std::min(row.candidate->runs.size(), row.baseline->runs.size())
                                     : row.speedup.pairs.size();
}

/// How many times as far apart the two ratios are, from 1 on.
double spreadOfRatios(const Row& row) {
    return std::exp(std::abs(std::log(row.speedup.total.value / row.speedup.typical.value)));
}

std::string inBrackets(const stats::Estimate& estimate, const std::string& lead) {
    return std::isnan(estimate.low) ? "" : " (" + lead + intervalText(estimate) + ")";
}

/// Leads with the ratio that has decided the verdict.
std::string ratiosOf(const Row& row, const Options& options) {
    const bool withBoth = totalDiffers(row, options);
    const bool totalLeads = withBoth && (row.verdict == Verdict::Inconclusive ||
                                         row.verdict == stats::verdictOf(row.speedup.total, options.noise));
    const stats::Estimate& first = totalLeads ? row.speedup.total : row.speedup.typical;
    const stats::Estimate& second = totalLeads ? row.speedup.typical : row.speedup.total;
    const auto kind = [](bool isTotal) { return isTotal ? " in total" : " in a typical iteration"; };
    std::string words = text::ratio(first.value) + " as fast as " + row.baselineLabel +
                        (withBoth ? kind(totalLeads) : "") + inBrackets(first, "95% interval ");
    if (withBoth) words += ", and " + text::ratio(second.value) + kind(!totalLeads) + inBrackets(second, "");
    if (const std::optional<double> work = row.unequalWork())
        words += "; it makes " + text::ratio(*work) + " the transitions, so per transition it is " +
                 text::ratio(first.value * *work) + " as fast";
    return words;
}

/// Says where the time is that parts the total from the typical iteration.
std::string describeRest(const Row& row) {
    const bool isCandidates = row.speedup.total.value < row.speedup.typical.value;
    const Case& side = isCandidates ? *row.candidate : *row.baseline;
    const std::string& label = isCandidates ? row.label : row.baselineLabel;
    const SlowIterations slow = slowIterations(side);
    const double medianMs = side.medianMs().value;
    if (!(slow.extraMs > 0.5 * (spreadOfRatios(row) - 1) * medianMs))
        return "The mean iteration of " + label + " takes " + text::significant(side.meanOf(&Summary::meanMs)) +
               " ms, and its median " + text::significant(medianMs) + " ms.";
    std::string where = slow.phase.empty() ? "" : ", mostly in " + slow.phase;
    if (const auto work = report::occasionalWork(side.first()); !work.empty()) where = ", " + work.front().where;
    return "The rest of the time is in " + text::grouped(slow.count) + " of the " + text::grouped(slow.outOf) +
           " iterations of " + label + (slow.period > 0 ? ", one in every " + text::grouped(slow.period) : "") +
           (slow.count == 1 ? ", which takes " : ", which take ") + text::duration(slow.meanMs / 1000) +
           (slow.count == 1 ? "" : " each") + where + ".";
}

std::string firstSentence(const Row& row, const Options& options) {
    const std::string ratios = ratiosOf(row, options);
    const std::string noise = text::significant(100 * options.noise) + "%";
    const std::string anIteration = row.unequalWork() ? " an iteration" : "";
    if (row.verdict == Verdict::Same)
        return row.label + " is the same" + anIteration + " within " + noise + ": " + ratios + ".";
    if (row.verdict != Verdict::Inconclusive)
        return row.label + " is " + std::string(stats::nameOf(row.verdict)) + anIteration + ": " + ratios + ".";
    if (std::isnan(row.speedup.typical.low))
        return row.label + " measured " + ratios +
               ", but one repeat is too few to say how sure that is. Run more repeats.";
    std::string sentence =
        row.label + " measured " + ratios + ", which does not settle whether they differ by more than " + noise + ".";
    if (!needsRepeats(row)) return sentence;
    const auto repeats = static_cast<std::int64_t>(repeatsBehind(row));
    return sentence + " " + text::counted(repeats, "repeat") + (repeats == 1 ? " is" : " are") + " too few; run more.";
}

}  // namespace

bool needsRepeats(const Row& row) {
    return row.baseline != nullptr && row.verdict == Verdict::Inconclusive && repeatsBehind(row) < kEnoughRepeats;
}

std::string intervalText(const stats::Estimate& estimate) {
    return std::isnan(estimate.low) ? "" : text::significant(estimate.low) + " to " + text::significant(estimate.high);
}

bool totalDiffers(const Row& row, const Options& options) {
    return row.baseline != nullptr &&
           (spreadOfRatios(row) > 1.1 || stats::verdictOf(row.speedup.typical, options.noise) != row.verdict);
}

std::string verdictSentence(const Row& row, const Options& options) {
    if (row.baseline == nullptr) return row.label + (row.isBaseline() ? " is the baseline." : " has no baseline.");
    const auto& [typical, total] = static_cast<const stats::Speedups&>(row.speedup);
    const bool mayBeNoise = total.low <= typical.value && typical.value <= total.high;
    const bool hasRest = !mayBeNoise && totalDiffers(row, options) && spreadOfRatios(row) > 1 + options.noise;
    return text::sentences({firstSentence(row, options), hasRest ? describeRest(row) : ""});
}

std::string verdictInGroup(const Row& row, const Options& options) {
    return (row.group.empty() ? "" : row.group + ": ") + verdictSentence(row, options);
}

}  // namespace gfnprof::compare
