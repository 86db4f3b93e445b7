#include "stats/paired.h"

#include <algorithm>
#include <cmath>

namespace gfnprof::stats {
namespace {

/// Successive rounds are correlated, so they are taken together in up to this many blocks.
constexpr std::size_t kBlocks = 10;

double typicalLogRatio(std::span<const Round> rounds) {
    std::vector<double> logs(rounds.size());
    std::ranges::transform(rounds, logs.begin(), [](const Round& round) {
        return std::log(round.baseline.medianMs / round.candidate.medianMs);
    });
    return quantile(logs, 0.5);
}

Round addedUp(std::span<const Round> rounds) {
    Round all{{.totalMs = 0}, {.totalMs = 0}};
    for (const Round& round : rounds) {
        all.baseline.totalMs += round.baseline.totalMs;
        all.candidate.totalMs += round.candidate.totalMs;
    }
    return all;
}

Estimate withAllowances(double logRatio, double standardError, double blocks) {
    const double allowance = 1.96 * std::hypot(kProcessAllowance, kUnlikeAllowance * logRatio);
    const double half = std::hypot(studentFactor(blocks - 1) * standardError, allowance);
    return {std::exp(logRatio), std::exp(logRatio - half), std::exp(logRatio + half)};
}

Estimate joined(std::span<const Speedups> repeats, Estimate Speedups::* kind, double precision) {
    if (repeats.size() == 1) return repeats[0].*kind;
    std::vector<double> ratios(repeats.size());
    std::ranges::transform(repeats, ratios.begin(), [kind](const Speedups& repeat) { return (repeat.*kind).value; });
    // Turns have already taken out what disturbs a whole repeat, and a trimmed interval of few would cover too seldom.
    const Estimate student = typicalTime(ratios, {.trims = false, .precision = precision});
    // Student's interval of two values is thirteen standard errors wide, or next to nothing if they agree by chance.
    if (repeats.size() != 2 || std::isnan((repeats[0].*kind).low + (repeats[1].*kind).low)) return student;
    return {student.value, std::min((repeats[0].*kind).low, (repeats[1].*kind).low),
            std::max((repeats[0].*kind).high, (repeats[1].*kind).high)};
}

}  // namespace

Speedups speedupsOfRepeat(std::span<const Round> rounds) {
    const std::size_t count = std::min(rounds.size(), kBlocks);
    const Round all = addedUp(rounds);
    std::vector<double> typicalOfBlock;
    std::vector<double> totalWithoutBlock;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t first = rounds.size() * index / count;
        const std::span block = rounds.subspan(first, (rounds.size() * (index + 1) / count) - first);
        const Round part = addedUp(block);
        typicalOfBlock.push_back(typicalLogRatio(block));
        totalWithoutBlock.push_back(std::log((all.baseline.totalMs - part.baseline.totalMs) /
                                             (all.candidate.totalMs - part.candidate.totalMs)));
    }
    const auto blocks = static_cast<double>(count);
    // The total's error is the jackknife's. A lone spike raises it by about as much as it moves the total.
    return {withAllowances(typicalLogRatio(rounds), standardDeviation(typicalOfBlock) / std::sqrt(blocks), blocks),
            withAllowances(std::log(all.baseline.totalMs / all.candidate.totalMs),
                           standardDeviation(totalWithoutBlock) * (blocks - 1) / std::sqrt(blocks), blocks)};
}

Speedups speedupsOfRepeats(std::span<const Speedups> repeats, double precision) {
    return {joined(repeats, &Speedups::typical, precision), joined(repeats, &Speedups::total, precision)};
}

void PrecisionGoal::noteRepeat(double reach) {
    ++repeats_;
    preciseLooks_ = reach <= precision_ ? preciseLooks_ + 1 : 0;
}

bool PrecisionGoal::isMet() const {
    // Few repeats can agree by chance, so the interval must be narrow twice in succession.
    return repeats_ >= 3 && preciseLooks_ >= 2;
}

}  // namespace gfnprof::stats
