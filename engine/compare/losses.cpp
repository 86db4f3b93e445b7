#include "compare/losses.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compare/baseline.h"
#include "config/backends.h"

namespace gfnprof::compare {
namespace {

/// Rounding errors grow with each update, so only the first few losses can be expected to agree.
constexpr std::size_t kComparedLosses = 5;
constexpr double kLossTolerance = 1e-3;
constexpr double kRoundingTolerance = 1e-6;

std::vector<double> firstLosses(const Run& run) {
    std::vector<double> losses;
    for (const Series* series : {&run.warmup, &run.timed}) {
        for (std::size_t index = 0; index < series->size() && losses.size() < kComparedLosses; ++index)
            losses.push_back(series->loss[index]);
    }
    return losses;
}

bool agreeWithin(double first, double second, double tolerance) {
    if (!std::isfinite(first) || !std::isfinite(second)) return std::isfinite(first) == std::isfinite(second);
    return std::abs(first - second) <= tolerance * std::max(std::abs(first), std::abs(second));
}

bool lossesAgree(double first, double second) {
    return agreeWithin(first, second, kLossTolerance);
}

bool isRepeatable(const Case& repeats) {
    const std::vector<double> first = firstLosses(repeats.first());
    return std::ranges::all_of(
        repeats.runs, [&](const Run* run) { return std::ranges::equal(firstLosses(*run), first, lossesAgree); });
}

std::string trainingOf(const Run& run) {
    return keyWithoutCode(eagerConfig(run));
}

}  // namespace

std::string describeLosses(const Row& row) {
    if (row.baseline == nullptr) return {};
    const Run& baseline = row.baseline->first();
    const Run& candidate = row.candidate->first();
    if (!config::runsScript(candidate.config) || trainingOf(baseline) != trainingOf(candidate)) return {};
    const std::vector<double> theirs = firstLosses(baseline);
    const std::vector<double> ours = firstLosses(candidate);
    if (std::ranges::none_of(theirs, [](double loss) { return std::isfinite(loss); })) return {};
    const auto [their, our] = std::ranges::mismatch(theirs, ours, lossesAgree);
    if (their == theirs.end() || our == ours.end())
        return "Losses: the first " + std::to_string(our - ours.begin()) + " agree within 0.1%.";

    // With the same code, both made their very first step in the same way. A revision may differ in other files.
    const bool hasSameCode = baseline.config.textOr(opt::source) == candidate.config.textOr(opt::source) &&
                             baseline.config.textOr(opt::revision) == candidate.config.textOr(opt::revision);
    const bool beginsOtherwise =
        hasSameCode && baseline.prepared && candidate.prepared &&
        !agreeWithin(baseline.prepared->firstLoss, candidate.prepared->firstLoss, kRoundingTolerance);
    if (beginsOtherwise || !isRepeatable(*row.baseline))
        return "Losses: the script is not repeatable from one seed, so they cannot be compared.";
    return "Losses: they differ from iteration " + std::to_string(our - ours.begin() + 1) + " on, " + "by " +
           text::significant(100 * std::abs((*our / *their) - 1)) + "%, so the two " +
           (hasSameCode || row.baseline->runs.size() > 1 ? "do not compute the same."
                                                         : "do not compute the same, or the script is not repeatable.");
}

}  // namespace gfnprof::compare
