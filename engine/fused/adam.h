#pragma once

#include <vector>

#include <deque>
#include "fused/weights.h"

namespace gfnprof::fused {

/// Clipping by the joint norm, the Adam update and the zeroing of gradients, in two passes over the weights.
class Adam {
public:
    Adam(Weights& weights, const gfn::Objective& objective);
    void step();
    /// Zeroes the gradients and changes nothing else, but leaves the caches as a step does.
    void skipStep();

    /// Shaped like the weight's value.
    struct Moments {
        Weight* weight = nullptr;
        Table mean;
        Table meanSquare;
    };
    const std::deque<Moments>& moments() const { return moments_; }
    double& steps() { return steps_; }

private:
    /// Some rows of one weight. Slices are the unit that threads share.
    struct Slice {
        Weight* weight = nullptr;
        Range rows;
        Matrix mean;
        Matrix meanSquare;
        double sumOfSquares = 0;
    };

    double gradientNorm();

    gfn::Objective objective_;
    std::deque<Moments> moments_;
    std::vector<Slice> slices_;
    double entriesPerSlice_ = 0;
    double steps_ = 0;
};

}  // namespace gfnprof::fused
