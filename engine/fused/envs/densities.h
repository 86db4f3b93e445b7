#pragma once

#include <cmath>
#include <limits>
#include <numbers>

namespace gfnprof::fused {

/// The log density of N(0, deviation²).
inline double logNormal(double x, double deviation) {
    const double z = x / deviation;
    return (-z * z / 2) - std::log(deviation * std::numbers::sqrt2 / std::numbers::inv_sqrtpi);
}

/// log Σ exp, a term at a time.
class LogSum {
public:
    void add(double logTerm) {
        if (logTerm > largest_) {
            scaled_ = (scaled_ * std::exp(largest_ - logTerm)) + 1;
            largest_ = logTerm;
        } else {
            scaled_ += std::exp(logTerm - largest_);
        }
    }
    double value() const { return largest_ + std::log(scaled_); }

private:
    double largest_ = std::numeric_limits<double>::lowest();
    double scaled_ = 0;
};

}  // namespace gfnprof::fused
