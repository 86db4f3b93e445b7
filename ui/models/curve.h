#pragma once

#include <QVector>

#include "record/run.h"

namespace gfnprof::ui {

enum class Measure : std::uint8_t { Time, TimePerTransition, Loss };

struct Points {
    QVector<double> x;
    QVector<double> y;
};

/// A run's warm-up and timed iterations as one series, numbered from 1, reduced to what a chart can show. Its cost is
/// linear in the range asked for, and the result is no larger than the number of buckets.
class Curve {
public:
    Curve(const Run& run, Measure measure) : run_(&run), measure_(measure) {}

    /// Gives the number of the last iteration.
    qsizetype size() const { return run_->numberOf(run_->iterationsMade() - 1); }
    /// NaN if there is no such iteration.
    double at(qsizetype iteration) const;

    /// Every point from `first` to `last`, or, where there are more than buckets, the least and greatest of each.
    Points envelope(qsizetype first, qsizetype last, qsizetype buckets) const;
    /// The median of the `window` iterations around every `stride`th one. The window is cut short at either end.
    Points rollingMedian(qsizetype first, qsizetype last, qsizetype window, qsizetype stride) const;

private:
    const Run* run_;
    Measure measure_;
};

}  // namespace gfnprof::ui
