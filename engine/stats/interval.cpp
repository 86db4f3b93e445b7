#include "stats/interval.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace gfnprof::stats {
namespace {

/// A trimmed mean of logarithms.
struct Location {
    double mean = kNaN;
    double squaredError = kNaN;
    double freedom = kNaN;
};

Location locate(std::span<const double> times, Method method) {
    if (times.empty() || !std::ranges::all_of(times, [](double time) { return time > 0 && std::isfinite(time); }))
        return {};
    std::vector<double> logs(times.size());
    std::ranges::transform(times, logs.begin(), [](double time) { return std::log(time); });
    std::ranges::sort(logs);
    const std::size_t trimmed = method.trims ? logs.size() / 5 : 0;
    const std::span kept = std::span(logs).subspan(trimmed, logs.size() - (2 * trimmed));
    const double centre = mean(kept);
    for (double& value : logs) value = std::clamp(value, kept.front(), kept.back());
    const auto count = static_cast<double>(kept.size());
    const double squares = std::pow(standardDeviation(logs), 2) * static_cast<double>(logs.size() - 1);
    return {centre, squares / (count * (count - 1)), count - 1};
}

Estimate exponentiated(const Location& location, Method method) {
    double half = location.squaredError;
    if (half > 0) {
        const double usual = std::sqrt(half) * studentFactor(location.freedom);
        const double guarded = std::sqrt(half) * studentFactor(location.freedom, 0.97);
        // One that is too wide to have ended the repeats needs no guard, but must not come to look as if it had.
        half = std::max(usual, std::min(guarded, std::log1p(1.01 * method.precision)));
    }
    return {std::exp(location.mean), std::exp(location.mean - half), std::exp(location.mean + half)};
}

}  // namespace

double Estimate::reach() const {
    return std::max(high / value, value / low) - 1;
}

double studentFactor(double freedom, double confidence) {
    if (!(freedom > 0)) return kNaN;
    return boost::math::quantile(boost::math::students_t(freedom), (1 + confidence) / 2);
}

Estimate typicalTime(std::span<const double> repeats, Method method) {
    Estimate estimate = exponentiated(locate(repeats, method), method);
    if (repeats.size() == 1 && repeats[0] > 0) estimate.value = repeats[0];
    return estimate;
}

Estimate speedupOverRepeats(std::span<const double> baseline, std::span<const double> candidate, Method method) {
    const Location a = locate(baseline, method);
    const Location b = locate(candidate, method);
    const double both = a.squaredError + b.squaredError;
    const double freedom =
        1 / ((std::pow(a.squaredError / both, 2) / a.freedom) + (std::pow(b.squaredError / both, 2) / b.freedom));
    Estimate estimate = exponentiated({a.mean - b.mean, both, freedom}, method);
    estimate.value = speedup(typicalTime(baseline, method).value, typicalTime(candidate, method).value);
    return estimate;
}

Estimate meanOverRepeats(std::span<const double> repeats) {
    const auto count = static_cast<double>(repeats.size());
    const double centre = mean(repeats);
    const double half = studentFactor(count - 1) * standardDeviation(repeats) / std::sqrt(count);
    return {centre, centre - half, centre + half};
}

Estimate geometricMean(std::span<const Estimate> ratios) {
    double logs = 0;
    double squares = 0;
    for (const Estimate& ratio : ratios) {
        logs += std::log(ratio.value);
        squares += std::pow(std::log(ratio.high / ratio.low) / 2, 2);
    }
    const auto count = static_cast<double>(ratios.size());
    return {std::exp(logs / count), std::exp((logs - std::sqrt(squares)) / count),
            std::exp((logs + std::sqrt(squares)) / count)};
}

Verdict verdictOf(const Estimate& speedup, double noise) {
    const double band = 1 + noise;
    if (speedup.low > band) return Verdict::Faster;
    if (speedup.high < 1 / band) return Verdict::Slower;
    return speedup.low >= 1 / band && speedup.high <= band ? Verdict::Same : Verdict::Inconclusive;
}

Verdict verdictOf(const Speedups& speedups, double noise) {
    const Verdict typical = verdictOf(speedups.typical, noise);
    const Verdict total = verdictOf(speedups.total, noise);
    if (total == typical || total == Verdict::Faster || total == Verdict::Slower) return total;
    // A spike leaves the total open. That is no disagreement, unless the total rules out the typical ratio.
    const bool ruledOut = speedups.total.high < speedups.typical.low || speedups.total.low > speedups.typical.high;
    return typical == Verdict::Same || total == Verdict::Same || ruledOut ? Verdict::Inconclusive : typical;
}

std::string_view nameOf(Verdict verdict) {
    return std::array{"faster", "slower", "same", "inconclusive"}.at(static_cast<std::size_t>(verdict));
}

std::vector<std::size_t> outliers(std::span<const double> values) {
    const double lower = quantile(values, 0.25);
    const double upper = quantile(values, 0.75);
    const double median = quantile(values, 0.5);
    const double reach = 3 * (upper - lower);
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double value = values[index];
        if ((value < lower - reach || value > upper + reach) && std::abs(value - median) >= 0.05 * median)
            found.push_back(index);
    }
    return found;
}

}  // namespace gfnprof::stats
