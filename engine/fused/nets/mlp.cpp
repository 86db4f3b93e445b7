#include "fused/nets/layers.h"

namespace gfnprof::fused {
namespace {

class Mlp : public Network {
public:
    Mlp(const NetworkPlan& plan, const gfn::MlpSpec& body, Weights& weights)
        : Network(plan),
          trunk_(weights, plan.spec.name + ".trunk", body.stateSize, body.trunk, plan.capacity, plan.spec.trunkRate(),
                 body.oneHot),
          heads_(weights, plan, body.trunk.back().width) {}

    void forward(const StateRows& input, Range rows, gfn::Heads heads) override {
        trunk_.forward(input.states, rows);
        addHeads(rows, heads);
    }

    void addHeads(Range rows, gfn::Heads heads) override { heads_.forward(trunk_.output(), rows, heads, outputs); }

    void backward(const StateRows& input, Range rows, gfn::Heads heads) override {
        heads_.backward(trunk_.output(), rows, heads, gradients, trunk_.gradient());
        trunk_.backward(input.states, rows);
    }

private:
    Stack trunk_;
    LinearHeads heads_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::MlpSpec& body, Weights& weights) {
    return std::make_unique<Mlp>(plan, body, weights);
}

}  // namespace gfnprof::fused
