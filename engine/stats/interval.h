#pragma once

// Intervals over repeats. The iterations within a run are correlated, so each repeat gives one number.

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

    /// How far the interval reaches on its longer side, as a share of the value.
    double reach() const;
};

/// How repeats are joined.
struct Method {
    /// From five repeats on, the lowest and the highest fifth count only by their rank, so that one disturbed repeat
    /// moves neither the value nor the interval.
    bool trims = true;
    /// The reach at which automatic repeats would have ended, or 0 if their number was fixed. Ending there favours
    /// repeats that agree by chance, so an interval so narrow is made for 97% in order to hold 95%.
    double precision = 0;
};

/// The factor from a standard error to half of an interval.
double studentFactor(double freedom, double confidence = 0.95);

/// The geometric mean of positive times or ratios.
Estimate typicalTime(std::span<const double> repeats, Method method = {});
/// The baseline's typical time over the candidate's, by Welch's interval on logarithms, or Yuen's if they are trimmed.
Estimate speedupOverRepeats(std::span<const double> baseline, std::span<const double> candidate, Method method = {});
/// The arithmetic mean with Student's interval. The values may have any sign.
Estimate meanOverRepeats(std::span<const double> repeats);
/// Of independent ratios.
Estimate geometricMean(std::span<const Estimate> ratios);

/// How many times as fast a case is, in a typical iteration and in all timed iterations added up.
struct Speedups {
    Estimate typical;
    Estimate total;
};

enum class Verdict : std::uint8_t { Faster, Slower, Same, Inconclusive };

/// The whole interval must lie beyond the band of noise, or within it. `noise` is a share, such as 0.02.
Verdict verdictOf(const Estimate& speedup, double noise);
/// `Same` needs both ratios to be the same. Where they disagree, the total decides.
Verdict verdictOf(const Speedups& speedups, double noise);
std::string_view nameOf(Verdict verdict);

/// The indices of values more than three interquartile ranges beyond the quartiles, and at least 5% from the median.
std::vector<std::size_t> outliers(std::span<const double> values);

}  // namespace gfnprof::stats
