#include <ATen/ATen.h>

#include "gfn/nets/layers.h"

namespace gfnprof::gfn {
namespace {

class Drift : public Network {
public:
    Drift(const NetworkSpec& spec, const DriftSpec& body, Parameters& parameters)
        : spec_(body),
          frequencies_(at::tensor(body.frequencies()).to(parameters.device())),
          phase_(parameters.normal(spec.name + ".phase", {body.harmonics}, Rate::Policy)),
          time_(parameters, spec.name + ".time", 2 * body.harmonics, body.timeBlocks()),
          state_(parameters, spec.name + ".state", body.dim, body.embedding),
          joint_(parameters, spec.name + ".joint", body.embedding, body.jointBlocks()),
          head_(parameters, spec.name + ".forward", body.hidden, body.dim) {
        if (body.zeroInit) {
            head_.weight.detach().fill_(1e-8);
            head_.bias.detach().zero_();
        }
    }

    Outputs forward(const Inputs& inputs, Heads /*heads*/) override {
        const at::Tensor theta = inputs.states.narrow(1, spec_.dim, 1) * frequencies_ + phase_;
        const at::Tensor embedded =
            time_(at::cat({theta.sin(), theta.cos()}, 1)) + state_(inputs.states.narrow(1, 0, spec_.dim));
        return {{.forward = head_(joint_(at::gelu(embedded)))}};
    }

    double activationsPerRow() const override {
        return static_cast<double>(3 * (spec_.harmonics + spec_.embedding)) + time_.activationsPerRow() +
               joint_.activationsPerRow();
    }

private:
    DriftSpec spec_;
    at::Tensor frequencies_;
    at::Tensor phase_;
    Stack time_;
    Linear state_;
    Stack joint_;
    Linear head_;
};

}  // namespace

std::vector<float> DriftSpec::frequencies() const {
    const at::Tensor omega = at::linspace(0.1, 100, harmonics, at::kFloat);
    return {omega.const_data_ptr<float>(), omega.const_data_ptr<float>() + harmonics};
}

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const DriftSpec& body, Parameters& parameters) {
    return std::make_unique<Drift>(spec, body, parameters);
}

}  // namespace gfnprof::gfn
