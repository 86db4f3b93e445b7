#include <algorithm>

#include "fused/nets/layers.h"

namespace gfnprof::fused {
namespace {

class Mlp : public Network {
public:
    Mlp(const NetworkPlan& plan, const gfn::MlpSpec& body, Weights& weights)
        : Network(plan),
          trunk_(weights, plan.spec.name + ".trunk", body.stateSize, body.trunk, plan.capacity, plan.spec.trunkRate(),
                 body.oneHot),
          heads_(weights, plan, body.trunk.back().width, body.trunk.back().activation == gfn::Activation::Relu) {
        const gfn::PerHead<Index>& widths = plan.spec.widths;
        const gfn::Block& top = body.trunk.back();
        const bool hasPlainTop = body.trunk.size() > 1 && top.activation == gfn::Activation::Relu && !top.normalized;
        // A basis with more rows than two thirds of the layer's units cannot save work.
        if (hasPlainTop &&
            widths.forward + widths.backward + widths.flow <= std::min(top.width, FactoredGradient::kMaxRank) * 2 / 3)
            factors_.emplace(std::ranges::max(body.trunk, {}, &gfn::Block::width).width);
    }

    void forward(const StateRows& input, Range rows, gfn::Heads heads) override {
        trunk_.forward(input, rows);
        addHeads(rows, heads);
    }

    void addHeads(Range rows, gfn::Heads heads) override { heads_.forward(trunk_.output(), rows, heads, outputs); }

    void backward(const StateRows& input, Range rows, gfn::Heads heads) override {
        if (factors_ && rows.size() <= FactoredGradient::kMaxRows) {
            factors_->reset(rows.size(), trunk_.output().cols);
            heads_.backward(trunk_.output(), rows, heads, gradients, *factors_);
            trunk_.backward(input, rows, &*factors_);
        } else {
            heads_.backward(trunk_.output(), rows, heads, gradients, trunk_.gradient());
            trunk_.backward(input, rows, nullptr);
        }
    }

private:
    Stack trunk_;
    LinearHeads heads_;
    std::optional<FactoredGradient> factors_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::MlpSpec& body, Weights& weights) {
    return std::make_unique<Mlp>(plan, body, weights);
}

}  // namespace gfnprof::fused
