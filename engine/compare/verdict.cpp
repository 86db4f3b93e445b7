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

/// Whether the total has decided the verdict.
bool totalLeads(const Row& row, const Options& options) {
    return totalDiffers(row, options) &&
           (row.verdict == Verdict::Inconclusive || row.verdict == stats::verdictOf(row.speedup.total, options.noise));
}

stats::Estimate inverse(const stats::Estimate& ratio) {
    return {1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

/// The ratio that has decided the verdict, turned around for a slowdown. Without a verdict it is the typical one.
stats::Estimate decidingRatio(const Row& row, const Options& options) {
    const stats::Estimate& ratio = totalDecides(row, options) ? row.speedup.total : row.speedup.typical;
    return row.verdict == Verdict::Slower ? inverse(ratio) : ratio;
}

/// Leads with the ratio that has decided the verdict.
std::string ratiosOf(const Row& row, const Options& options, Slowdowns slowdowns) {
    const bool withBoth = totalDiffers(row, options);
    const bool isOfTotal = totalLeads(row, options);
    const bool inverts = row.verdict == Verdict::Slower && slowdowns == Slowdowns::Inverted;
    const auto shown = [&](const stats::Estimate& ratio) { return inverts ? inverse(ratio) : ratio; };
    const stats::Estimate first = shown(isOfTotal ? row.speedup.total : row.speedup.typical);
    const stats::Estimate second = shown(isOfTotal ? row.speedup.typical : row.speedup.total);
    const auto kind = [](bool isTotal) { return isTotal ? " in total" : " in a typical iteration"; };
    std::string words = (inverts ? "it takes " : "") + text::ratio(first.value) +
                        (inverts ? " as long as " : " as fast as ") + row.baselineLabel +
                        (withBoth ? kind(isOfTotal) : "") + inBrackets(first, "95% interval ");
    if (withBoth) words += ", and " + text::ratio(second.value) + kind(!isOfTotal) + inBrackets(second, "");
    if (const std::optional<double> work = row.unequalWork())
        words += "; it makes " + text::ratio(*work) + " the transitions, so per transition it is " +
                 text::ratio((inverts ? 1 / first.value : first.value) * *work) + " as fast" +
                 (withBoth ? kind(isOfTotal) : "");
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

std::string firstSentence(const Row& row, const Options& options, Slowdowns slowdowns) {
    const std::string ratios = ratiosOf(row, options, slowdowns);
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
    return totalIsFarOff(row) ||
           (row.baseline != nullptr && stats::verdictOf(row.speedup.typical, options.noise) != row.verdict);
}

bool totalIsFarOff(const Row& row) {
    return row.baseline != nullptr && spreadOfRatios(row) > 1.1;
}

bool totalDecides(const Row& row, const Options& options) {
    return toneOf(row) != 0 && totalLeads(row, options);
}

int toneOf(const Row& row) {
    return static_cast<int>(row.verdict == Verdict::Faster) - static_cast<int>(row.verdict == Verdict::Slower);
}

std::string shortVerdict(const Row& row, const Options& options) {
    if (row.baseline == nullptr) return row.isBaseline() ? "baseline" : "";
    if (row.verdict == Verdict::Same) return "same";
    return text::ratio(decidingRatio(row, options).value) + (row.verdict == Verdict::Inconclusive ? ", " : " ") +
           std::string(stats::nameOf(row.verdict)) + (totalDecides(row, options) ? " in total" : "");
}

std::string shortInterval(const Row& row, const Options& options) {
    return row.baseline != nullptr ? text::replaced(intervalText(decidingRatio(row, options)), " to ", "–") : "";
}

std::string verdictSentence(const Row& row, const Options& options, Slowdowns slowdowns) {
    if (row.baseline == nullptr) return row.label + (row.isBaseline() ? " is the baseline." : " has no baseline.");
    const auto& [typical, total] = static_cast<const stats::Speedups&>(row.speedup);
    const bool mayBeNoise = total.low <= typical.value && typical.value <= total.high;
    const bool hasRest = !mayBeNoise && totalDiffers(row, options) && spreadOfRatios(row) > 1 + options.noise;
    return text::sentences({firstSentence(row, options, slowdowns), hasRest ? describeRest(row) : ""});
}

std::string verdictInGroup(const Row& row, const Options& options) {
    return (row.group.empty() ? "" : row.group + ": ") + verdictSentence(row, options);
}

}  // namespace gfnprof::compare
