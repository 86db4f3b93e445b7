#include <ATen/ATen.h>

#include "gfn/nets/layers.h"

namespace gfnprof::gfn {
namespace {

class Mlp : public Network {
public:
    Mlp(const NetworkSpec& spec, const MlpSpec& body, Parameters& parameters)
        : oneHot_(body.oneHot),
          inputSize_(body.stateSize * (oneHot_ > 0 ? oneHot_ : 1)),
          trunk_(parameters, spec.name + ".trunk", inputSize_, body.trunk, spec.trunkRate()),
          heads_(parameters, spec, body.trunk.back().width) {}

    Outputs forward(const Inputs& inputs, Heads heads) override { return heads_(trunk_(encode(inputs.states)), heads); }

    double activationsPerRow() const override { return static_cast<double>(inputSize_) + trunk_.activationsPerRow(); }

private:
    at::Tensor encode(const at::Tensor& states) const {
        if (oneHot_ == 0) return states;
        const at::Tensor zeros = at::zeros({states.size(0), states.size(1), oneHot_}, states.options());
        return zeros.scatter_(2, states.to(at::kLong).unsqueeze(2), 1).flatten(1);
    }

    std::int64_t oneHot_;
    std::int64_t inputSize_;
    Stack trunk_;
    LinearHeads heads_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const MlpSpec& body, Parameters& parameters) {
    return std::make_unique<Mlp>(spec, body, parameters);
}

}  // namespace gfnprof::gfn
