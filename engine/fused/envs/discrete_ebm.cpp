#include "fused/envs/spins.h"

namespace gfnprof::fused {
namespace {

class DiscreteEbm : public SpinRules {
public:
    using SpinRules::SpinRules;

    double logReward(const float* state) const override {
        const auto magnetization = static_cast<double>((2 * std::count(state, state + spins(), 1.0F)) - spins());
        return magnetization * magnetization;
    }
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::DiscreteEbm>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<DiscreteEbm>(config[opt::ebmNdim]), plan);
}

}  // namespace gfnprof::fused
