#include "fused/discrete_rollout.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class HyperGrid : public DiscreteRules {
public:
    HyperGrid(Index dims, Index height)
        : DiscreteRules({.actions = dims + 1}),
          dims_(dims),
          top_(static_cast<float>(height - 1)),
          zones_(gfn::hyperGridZones(height)) {}

    void forwardMask(const float* state, bool* allowed) const override {
        for (Index d = 0; d < dims_; ++d) allowed[d] = state[d] < top_;
        allowed[dims_] = true;
    }
    void backwardMask(const float* state, bool* allowed) const override {
        for (Index d = 0; d < dims_; ++d) allowed[d] = state[d] > 0;
    }
    void step(float* state, Index action) const override { ++state[action]; }
    void undo(float* state, Index action) const override { --state[action]; }
    double logReward(const float* state) const override {
        Index zone = 2;
        for (Index d = 0; d < dims_; ++d) zone = std::min(zone, zones_[static_cast<std::size_t>(state[d])]);
        return std::log(gfn::kZoneRewards.at(static_cast<std::size_t>(zone)));
    }

private:
    Index dims_;
    float top_;
    std::vector<Index> zones_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::HyperGrid>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<HyperGrid>(config[opt::hypergridNdim], config[opt::hypergridHeight]), plan);
}

}  // namespace gfnprof::fused
