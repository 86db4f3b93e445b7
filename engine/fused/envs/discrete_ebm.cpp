#include "fused/discrete_rollout.h"

namespace gfnprof::fused {
namespace {

class DiscreteEbm : public DiscreteRules {
public:
    explicit DiscreteEbm(Index spins)
        : DiscreteRules({.actions = (2 * spins) + 1, .initialValue = -1, .fixedLength = true}), spins_(spins) {}

    void forwardMask(const float* state, bool* allowed) const override {
        for (Index d = 0; d < spins_; ++d) allowed[d] = allowed[spins_ + d] = state[d] < 0;
        allowed[2 * spins_] = std::find(allowed, allowed + spins_, true) == allowed + spins_;
    }
    void backwardMask(const float* state, bool* allowed) const override {
        for (Index d = 0; d < spins_; ++d) {
            allowed[d] = state[d] == 0;
            allowed[spins_ + d] = state[d] == 1;
        }
    }
    void step(float* state, Index action) const override { state[action % spins_] = action < spins_ ? 0 : 1; }
    double logReward(const float* state) const override {
        const auto magnetization = static_cast<double>((2 * std::count(state, state + spins_, 1.0F)) - spins_);
        return magnetization * magnetization;
    }

private:
    Index spins_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::DiscreteEbm>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<DiscreteEbm>(config[opt::ebmNdim]), plan);
}

}  // namespace gfnprof::fused
