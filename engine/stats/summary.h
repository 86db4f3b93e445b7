#pragma once

// Summaries of a series. A figure that the data cannot give is NaN, never zero.

#include <limits>
#include <span>

namespace gfnprof::stats {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

double sum(std::span<const double> values);
double mean(std::span<const double> values);
/// The sample standard deviation, with n − 1.
double standardDeviation(std::span<const double> values);
/// Interpolates linearly between order statistics, as NumPy's default does. Reorders `values`, which hold no NaN.
double quantileInPlace(std::span<double> values, double probability);
/// NaN if any value is.
double quantile(std::span<const double> values, double probability);

/// The baseline's time over the candidate's.
double speedup(double baselineMs, double candidateMs);
/// The number of iterations whose savings repay `costSeconds`. Infinite if the candidate saves nothing.
double payoffIterations(double costSeconds, double baselineMs, double candidateMs);

}  // namespace gfnprof::stats
