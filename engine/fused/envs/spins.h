#pragma once

#include "fused/discrete_rollout.h"

namespace gfnprof::fused {

/// The twin of `gfn::SpinWorkload`.
class SpinRules : public DiscreteRules {
public:
    explicit SpinRules(Index spins)
        : DiscreteRules({.actions = (2 * spins) + 1, .initialValue = -1, .fixedLength = true}), spins_(spins) {}

    void forwardMask(const float* state, bool* allowed) const override {
        const Index spins = spins_;
        for (Index d = 0; d < spins; ++d) allowed[d] = state[d] < 0;
        std::copy_n(allowed, spins, allowed + spins);
        allowed[2 * spins] = std::find(allowed, allowed + spins, true) == allowed + spins;
    }
    void backwardMask(const float* state, bool* allowed) const override {
        const Index spins = spins_;
        for (Index d = 0; d < spins; ++d) allowed[d] = state[d] == 0;
        for (Index d = 0; d < spins; ++d) allowed[spins + d] = state[d] == 1;
    }
    void step(float* state, Index action) const override { state[action % spins_] = action < spins_ ? 0 : 1; }
    void undo(float* state, Index action) const override { state[action % spins_] = -1; }

protected:
    Index spins() const { return spins_; }

private:
    Index spins_;
};

}  // namespace gfnprof::fused
