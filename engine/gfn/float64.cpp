#include "gfn/float64.h"

#include <ATen/ATen.h>

#include <deque>

#include "gfn/eager_trainer.h"

namespace gfnprof::gfn {
namespace {

void widen(std::initializer_list<at::Tensor*> tensors) {
    for (at::Tensor* tensor : tensors) {
        if (tensor->defined()) *tensor = tensor->to(at::kDouble);
    }
}

/// Gives a network its states in double precision.
class WideNetwork : public Network {
public:
    explicit WideNetwork(Network& inner) : inner_(&inner) {}

    Outputs forward(const Inputs& inputs, Heads heads) override {
        Inputs wide = inputs;
        widen({&wide.states});
        return inner_->forward(wide, heads);
    }
    double activationsPerRow() const override { return inner_->activationsPerRow(); }

private:
    Network* inner_;
};

}  // namespace

LossAndGradients inFloat64(const Model& model, std::int64_t iteration, const at::Tensor& actions) {
    Model wide(model.config(), at::kCPU);
    for (const Parameter& parameter : wide.parameters().all())
        parameter.value.set_data(model.parameters().named(parameter.name).detach().to(at::kCPU, at::kDouble));
    std::deque<WideNetwork> networks;
    for (std::size_t index = 0; index < wide.specs().size(); ++index)
        wide.substitute(index, &networks.emplace_back(wide.network(index)));

    const Objective& objective = wide.objective();
    Trajectories batch = sampleTrajectories(
        wide, {objective.trainedSize(), Draws(objective.seed, Stream::Training, iteration), true, actions.cpu()});
    if (actions.is_floating_point()) widen({&batch.states, &batch.actions, &batch.terminalStates});
    Scores scores = score(wide, batch);
    widen({&scores.logPb, &scores.logReward, &scores.stateLogReward});
    const at::Tensor total = loss(scores, wide.logZ(), objective);
    total.backward();
    return {total.item<double>(), gradientsOf(wide.parameters())};
}

}  // namespace gfnprof::gfn
