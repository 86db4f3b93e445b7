#include <array>
#include <numeric>
#include <utility>

#include "fused/discrete_rollout.h"

namespace gfnprof::fused {
namespace {

/// P_F's output is a logit per edge, then those of three types: add a node (never allowed), add an edge, exit.
class GraphRing : public DiscreteRules {
public:
    GraphRing(const Values& config, Index nodes)
        : DiscreteRules({.actions = (nodes * (nodes - 1)) + 1}),
          nodes_(nodes),
          edges_(traits.actions - 1),
          cells_(gfn::GraphSpec{nodes}.edgeCells()),
          logRing_(std::log(config[opt::ringReward])),
          logOther_(std::log(config[opt::ringRewardEps])) {}

    void forwardMask(const float* state, bool* allowed) const override {
        for (const Index cell : cells_) *allowed++ = state[cell] == 0;
        *allowed = true;
    }
    void backwardMask(const float* state, bool* allowed) const override {
        for (const Index cell : cells_) *allowed++ = state[cell] == 1;
    }
    void step(float* state, Index action) const override { state[cells_[static_cast<std::size_t>(action)]] = 1; }

    /// A ring has n edges, and following them leads back to node 0 after n hops and no sooner.
    double logReward(const float* state) const override {
        if (std::count(state, state + (nodes_ * nodes_), 1.0F) != nodes_) return logOther_;
        Index node = 0;
        for (Index hop = 1; hop <= nodes_; ++hop) {
            const float* out = state + (node * nodes_);
            node = std::find(out, out + nodes_, 1.0F) - out;
            if (node == nodes_ || (node == 0) != (hop == nodes_)) return logOther_;
        }
        return logRing_;
    }

    void forwardPolicy(const float* output, const bool* allowed, float epsilon, float* q,
                       Policy& policy) const override {
        const std::array typeAllowed{std::find(allowed, allowed + edges_, true) != allowed + edges_, true};
        std::array<float, 2> qType{};
        policy.factors[0] = maskedSoftmax(output, allowed, edges_, policy.p);
        policy.factors[1] = maskedSoftmax(output + edges_ + 1, typeAllowed.data(), 2, policy.p + edges_ + 1);
        explore(policy.p + edges_ + 1, typeAllowed.data(), 2, epsilon, qType.data());
        explore(policy.p, allowed, edges_, epsilon, q);
        for (Index edge = 0; edge < edges_; ++edge) q[edge] *= qType[0];
        q[edges_] = qType[1];
    }

    float logPf(const float* output, const Policy& policy, Index action) const override {
        if (action == edges_) return policy.factors[1].logProbability(output[edges_ + 2]);
        return policy.factors[0].logProbability(output[action]) + policy.factors[1].logProbability(output[edges_ + 1]);
    }

    void forwardPolicyBackward(const Policy& policy, float total, float* gradient) const override {
        gradient[edges_ + 2] = std::exchange(gradient[edges_], 0);
        gradient[edges_ + 1] = std::accumulate(gradient, gradient + edges_, 0.0F);
        softmaxBackward(policy.p, edges_, gradient[edges_ + 1], gradient);
        softmaxBackward(policy.p + edges_ + 1, 2, total, gradient + edges_ + 1);
    }

private:
    Index nodes_;
    Index edges_;
    std::vector<Index> cells_;
    double logRing_;
    double logOther_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::GraphRing>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<GraphRing>(config, config[opt::ringNNodes]), plan);
}

}  // namespace gfnprof::fused
