#pragma once

#include <array>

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

    /// P_F in one state, as a softmax or the product of two.
    struct Policy {
        float* p = nullptr;  ///< Has room for as many floats as the network's output.
        std::array<Softmax, 2> factors;
    };

    explicit DiscreteRules(Traits facts) : traits(facts) {}
    virtual ~DiscreteRules() = default;

    virtual void forwardMask(const float* state, bool* allowed) const = 0;
    /// Not called with `singleParent`.
    virtual void backwardMask(const float* /*state*/, bool* /*allowed*/) const {}
    /// In place.
    virtual void step(float* state, Index action) const = 0;
    /// In place. Only flow matching calls it, and not with `singleParent`.
    virtual void undo(float* /*state*/, Index /*action*/) const {}
    virtual double logReward(const float* state) const = 0;

    /// Gives the sampling probability of each action.
    virtual void forwardPolicy(const float* output, const bool* allowed, float epsilon, float* q,
                               Policy& policy) const {
        policy.factors[0] = maskedSoftmax(output, allowed, traits.actions, policy.p);
        explore(policy.p, allowed, traits.actions, epsilon, q);
    }
    virtual float logPf(const float* output, const Policy& policy, Index action) const {
        return policy.factors[0].logProbability(output[action]);
    }
    /// Turns the gradient of each action's log P_F, whose sum is `total`, into that of the output, in place.
    virtual void forwardPolicyBackward(const Policy& policy, float total, float* gradient) const {
        softmaxBackward(policy.p, traits.actions, total, gradient);
    }

    Traits traits;
};

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan);

}  // namespace gfnprof::fused
