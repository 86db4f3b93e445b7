#pragma once

#include "fused/rollout.h"

namespace gfnprof::fused {

/// The twin of a `gfn::GaussianWorkload`, one state at a time. A policy writes the mean of a move and returns its
/// standard deviation.
class GaussianRules {
public:
    struct Traits {
        Index ticksPerUnit = 1;
        bool learnsBackward = false;
    };

    explicit GaussianRules(Traits facts) : traits(facts) {}
    virtual ~GaussianRules() = default;

    virtual float forwardPolicy(const float* output, float* mean) const = 0;
    /// For a child after `moves` > 1 moves. `output` is null without `learnsBackward`.
    virtual float backwardPolicy(const float* child, Index moves, const float* output, float* mean) const = 0;
    /// Adds the gradient of either policy's output.
    virtual void addOutputGradient(const float* output, const float* meanGradient, float deviationGradient,
                                   float* gradient) const = 0;
    virtual double logReward(const float* position) const = 0;

    Traits traits;
};

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<GaussianRules> rules, const RolloutPlan& plan);

}  // namespace gfnprof::fused
