#pragma once

#include "fused/categorical.h"
#include "fused/rollout.h"

namespace gfnprof::fused {

/// The twin of a `gfn::DiscreteWorkload`, one state at a time.
class DiscreteRules {
public:
    struct Traits {
        Index actions = 0;       ///< Exit, the last, included.
        float initialValue = 0;  ///< Of every number of the initial state.
        bool fixedLength = false;
        bool singleParent = false;  ///< Then log P_B is 0.
    };

    explicit DiscreteRules(Traits facts) : traits(facts) {}
    virtual ~DiscreteRules() = default;

    virtual void forwardMask(const float* state, bool* allowed) const = 0;
    /// Not called with `singleParent`.
    virtual void backwardMask(const float* /*state*/, bool* /*allowed*/) const {}
    /// In place.
    virtual void step(float* state, Index action) const = 0;
    virtual double logReward(const float* state) const = 0;

    /// Gives log P_F and the sampling probability of each action. `saved` has room for as many floats as `output`.
    virtual void forwardPolicy(const float* output, const bool* allowed, float epsilon, float* logP, float* q,
                               float* saved) const {
        maskedSoftmax(output, allowed, traits.actions, logP, saved);
        explore(saved, allowed, traits.actions, epsilon, q);
    }
    /// Turns the gradient of each action's log P_F into that of the output, in place.
    virtual void forwardPolicyBackward(const float* saved, float* gradient) const {
        softmaxBackward(saved, traits.actions, gradient);
    }

    Traits traits;
};

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan);

}  // namespace gfnprof::fused
