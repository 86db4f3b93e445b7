#pragma once

// A run's series as a chart draws them. The work and the number of points depend on the chart's width.

#include "figure/panel.h"

namespace gfnprof::figure {

enum class Measure : std::uint8_t { Time, TimePerTransition, Loss };

/// The warm-up and then the timed iterations, numbered from 1. What is not finite is NaN, and so are the iterations
/// that the profiler took out.
class Curve {
public:
    Curve(const Run& run, Measure measure) : run_(&run), measure_(measure) {}

    std::int64_t size() const { return run_->numberOf(run_->iterationsMade() - 1); }
    /// Is NaN outside the run.
    double at(std::int64_t iteration) const;
    /// The least and the greatest value in each of `buckets` stretches, so that no spike is lost.
    Points envelope(std::int64_t first, std::int64_t last, std::int64_t buckets) const;
    /// The median of the `window` iterations around one. It is NaN outside the run.
    double medianAround(std::int64_t iteration, std::int64_t window) const;

private:
    const Run* run_;
    Measure measure_;
};

}  // namespace gfnprof::figure
