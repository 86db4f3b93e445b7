#pragma once

// Intervals over repeats. The iterations within a run are correlated, so each repeat gives one number: its median.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "stats/summary.h"

namespace gfnprof::stats {

/// With its 95% interval, which is NaN where there are too few repeats.
struct Estimate {
    double value = kNaN;
    double low = kNaN;
    double high = kNaN;
};

/// The geometric mean of positive times. From five repeats on, the fastest and the slowest fifth count only by their
/// rank, so that one disturbed repeat moves neither the value nor the interval.
Estimate typicalTime(std::span<const double> repeats);
/// The baseline's typical time over the candidate's, by Yuen's interval on logarithms. Below five repeats that is
/// Welch's.
Estimate speedupOverRepeats(std::span<const double> baseline, std::span<const double> candidate);
/// Of independent ratios.
Estimate geometricMean(std::span<const Estimate> ratios);

enum class Verdict : std::uint8_t { Faster, Slower, Same, Inconclusive };

/// The whole interval must lie beyond the band of noise, or within it. `noise` is a share, such as 0.02.
Verdict verdictOf(const Estimate& speedup, double noise);
std::string_view nameOf(Verdict verdict);

/// The indices of values more than three interquartile ranges beyond the quartiles, and at least 5% from the median.
std::vector<std::size_t> outliers(std::span<const double> values);

}  // namespace gfnprof::stats
