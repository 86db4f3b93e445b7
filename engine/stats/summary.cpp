#include "stats/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace gfnprof::stats {

double sum(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean(std::span<const double> values) {
    return values.empty() ? kNaN : sum(values) / static_cast<double>(values.size());
}

double standardDeviation(std::span<const double> values) {
    if (values.size() < 2) return kNaN;
    const double centre = mean(values);
    double squares = 0;
    for (const double value : values) squares += (value - centre) * (value - centre);
    return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double quantileInPlace(std::span<double> values, double probability) {
    if (values.empty()) return kNaN;
    const double position = probability * static_cast<double>(values.size() - 1);
    const double fraction = position - std::floor(position);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), below, values.end());
    return fraction == 0 ? *below : std::lerp(*below, *std::min_element(below + 1, values.end()), fraction);
}

double quantile(std::span<const double> values, double probability) {
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return kNaN;
    std::vector<double> copy(values.begin(), values.end());
    return quantileInPlace(copy, probability);
}

double speedup(double baselineMs, double candidateMs) {
    return baselineMs > 0 && candidateMs > 0 ? baselineMs / candidateMs : kNaN;
}

double payoffIterations(double costSeconds, double baselineMs, double candidateMs) {
    if (candidateMs >= baselineMs) return std::numeric_limits<double>::infinity();
    return std::ceil(1000 * costSeconds / (baselineMs - candidateMs));
}

}  // namespace gfnprof::stats
