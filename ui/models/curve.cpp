#include "models/curve.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gfnprof::ui {

double Curve::at(qsizetype iteration) const {
    const std::optional<std::int64_t> entry = run_->entryOf(iteration);
    if (!entry) return kNaN;
    auto index = static_cast<std::size_t>(*entry);
    const bool warmingUp = index < run_->warmup.size();
    const Series& series = warmingUp ? run_->warmup : run_->timed;
    if (!warmingUp) index -= run_->warmup.size();
    const double value = measure_ == Measure::Loss
                             ? series.loss[index]
                             : series.ms[index] / (measure_ == Measure::Time ? 1 : series.transitions[index]);
    return std::isfinite(value) ? value : kNaN;
}

Points Curve::envelope(qsizetype first, qsizetype last, qsizetype buckets) const {
    first = std::max<qsizetype>(first, 1);
    last = std::min(last, size());
    const qsizetype width = std::max<qsizetype>(1, (last - first + buckets) / buckets);
    Points points;
    for (qsizetype begin = first; begin <= last; begin += width) {
        qsizetype lowest = begin;
        qsizetype highest = begin;
        double low = at(begin);
        double high = low;
        for (qsizetype i = begin + 1; i < std::min(begin + width, last + 1); ++i) {
            const double value = at(i);
            if (value < low || std::isnan(low)) std::tie(low, lowest) = std::pair(value, i);
            if (value > high || std::isnan(high)) std::tie(high, highest) = std::pair(value, i);
        }
        for (const qsizetype i : {std::min(lowest, highest), std::max(lowest, highest)}) {
            if (!points.x.isEmpty() && points.x.back() == static_cast<double>(i)) continue;
            points.x.append(static_cast<double>(i));
            points.y.append(at(i));
        }
    }
    return points;
}

Points Curve::rollingMedian(qsizetype first, qsizetype last, qsizetype window, qsizetype stride) const {
    Points points;
    std::vector<double> values;
    last = std::min(last, size());
    for (qsizetype next = std::max<qsizetype>(first, 1); next < last + stride; next += stride) {
        const qsizetype centre = std::min(next, last);
        values.clear();
        for (qsizetype i = centre - (window / 2); i <= centre + (window / 2); ++i) {
            if (const double value = at(i); !std::isnan(value)) values.push_back(value);
        }
        points.x.append(static_cast<double>(centre));
        points.y.append(stats::quantileInPlace(values, 0.5));
    }
    return points;
}

}  // namespace gfnprof::ui
