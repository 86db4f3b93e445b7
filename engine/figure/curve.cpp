#include "figure/curve.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gfnprof::figure {

double Curve::at(std::int64_t iteration) const {
    const std::optional<std::int64_t> entry = run_->entryOf(iteration);
    if (!entry) return kNaN;
    auto index = static_cast<std::size_t>(*entry);
    const bool warmingUp = index < run_->warmup.size();
    const gfnprof::Series& series = warmingUp ? run_->warmup : run_->timed;
    if (!warmingUp) index -= run_->warmup.size();
    const double value = measure_ == Measure::Loss
                             ? series.loss[index]
                             : series.ms[index] / (measure_ == Measure::Time ? 1 : series.transitions[index]);
    return std::isfinite(value) ? value : kNaN;
}

Points Curve::envelope(std::int64_t first, std::int64_t last, std::int64_t buckets) const {
    first = std::max<std::int64_t>(first, 1);
    last = std::min(last, size());
    const std::int64_t width = std::max<std::int64_t>(1, (last - first + buckets) / buckets);
    Points points;
    for (std::int64_t begin = first; begin <= last; begin += width) {
        std::int64_t lowest = begin;
        std::int64_t highest = begin;
        double low = at(begin);
        double high = low;
        for (std::int64_t i = begin + 1; i < std::min(begin + width, last + 1); ++i) {
            const double value = at(i);
            if (value < low || std::isnan(low)) std::tie(low, lowest) = std::pair(value, i);
            if (value > high || std::isnan(high)) std::tie(high, highest) = std::pair(value, i);
        }
        for (const std::int64_t i : {std::min(lowest, highest), std::max(lowest, highest)}) {
            if (!points.x.empty() && points.x.back() == static_cast<double>(i)) continue;
            points.x.push_back(static_cast<double>(i));
            points.y.push_back(at(i));
        }
    }
    return points;
}

double Curve::medianAround(std::int64_t iteration, std::int64_t window) const {
    if (iteration < 1 || iteration > size()) return kNaN;
    std::vector<double> values;
    values.reserve(static_cast<std::size_t>(window));
    for (std::int64_t near = iteration - (window / 2); near <= iteration + (window / 2); ++near) {
        if (const double value = at(near); !std::isnan(value)) values.push_back(value);
    }
    return stats::quantileInPlace(values, 0.5);
}

}  // namespace gfnprof::figure
