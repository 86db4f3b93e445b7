#include "gfn/optimizer.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include "gfn/scope.h"

namespace gfnprof::gfn {

Optimizer::Optimizer(const Parameters& parameters, const Objective& objective) : objective_(objective) {
    for (const Parameter& parameter : parameters.all()) {
        const at::Tensor value = parameter.value.detach();
        states_.push_back({parameter, at::zeros_like(value), at::zeros_like(value), value.new_zeros({})});
    }
}

void Optimizer::zeroGradients() {
    const NamedScope scope("zero gradients");
    for (const State& state : states_) state.parameter.value.mutable_grad().reset();
}

at::Tensor Optimizer::clipGradients() {
    if (!objective_.clipsGradients()) return {};
    const NamedScope scope("clip");
    const c10::NoGradGuard noGrad;
    std::vector<at::Tensor> gradients;
    for (const State& state : states_) {
        if (state.parameter.value.grad().defined()) gradients.push_back(state.parameter.value.grad());
    }
    const at::Tensor norm = at::linalg_vector_norm(at::stack(at::_foreach_norm(gradients)));
    at::Tensor factor = ((norm + kClipEpsilon).reciprocal_() * objective_.gradientLimit).clamp_max_(1);
    at::_foreach_mul_(gradients, factor);
    return factor;
}

void Optimizer::forget() {
    for (const State& state : states_) at::_foreach_zero_({state.mean, state.meanSquare, state.steps});
}

TrainingState Optimizer::state() const {
    TrainingState all;
    for (const auto& [parameter, mean, meanSquare, steps] : states_) {
        all[parameter.name] = parameter.value.detach();
        all[kMeanPrefix + parameter.name] = mean;
        all[kMeanSquarePrefix + parameter.name] = meanSquare;
        all[kStepsPrefix + parameter.name] = steps;
    }
    return all;
}

void Optimizer::restore(const TrainingState& from) const {
    for (const auto& [name, tensor] : state()) tensor.copy_(from.at(name));
}

void Optimizer::step() {
    const NamedScope scope("adam");
    const c10::NoGradGuard noGrad;
    for (const Rate rate : kRates) {
        std::vector<at::Tensor> values;
        std::vector<at::Tensor> gradients;
        std::vector<at::Tensor> means;
        std::vector<at::Tensor> meanSquares;
        std::vector<at::Tensor> steps;
        for (const State& state : states_) {
            const at::Tensor& value = state.parameter.value;
            if (state.parameter.rate != rate || !value.grad().defined()) continue;
            values.push_back(value);
            gradients.push_back(value.grad());
            means.push_back(state.mean);
            meanSquares.push_back(state.meanSquare);
            steps.push_back(state.steps);
        }
        if (values.empty()) continue;
        at::_foreach_add_(steps, 1);
        at::_fused_adam_(values, gradients, means, meanSquares, {}, steps, objective_.learningRate(rate), kAdamBeta1,
                         kAdamBeta2, 0, kAdamEpsilon, false, false);
    }
}

}  // namespace gfnprof::gfn
