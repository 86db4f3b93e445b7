#include "fused/capture/captured_function.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include <utility>

#include "fused/autograd_node.h"

namespace gfnprof::fused {
namespace {

bool needsGradient(const at::Tensor& tensor) {
    return tensor.defined() && tensor.requires_grad();
}

/// What a replay wrote is overwritten by the next, so only copies are handed out.
TensorList copies(const TensorList& tensors) {
    TensorList result;
    for (const at::Tensor& tensor : tensors) result.push_back(tensor.defined() ? tensor.detach().clone() : tensor);
    return result;
}

TensorList joined(TensorList first, const TensorList& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace

CapturedFunction::CapturedFunction(Recorder& recorder, std::string name, const Function& function,
                                   const Tensors& examples, Tensors parameters)
    : name_(std::move(name)), inputs_(copies(examples)), parameters_(std::move(parameters)) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        if (needsGradient(examples[i])) inputs_[i].requires_grad_(true);
    }
    const bool differentiable = c10::GradMode::is_enabled();
    const Work run = [this, function, differentiable] {
        const c10::AutoGradMode mode(differentiable);
        outputs_ = function(inputs_);
    };
    run();
    for (const at::Tensor& output : outputs_)
        outputGradients_.push_back(needsGradient(output) ? at::zeros_like(output) : at::Tensor());
    if (differentiable) differentiate();

    forward_ = recorder.record(run);
    if (differentiable) backward_ = recorder.record([this] { differentiate(); });
}

void CapturedFunction::differentiate() {
    const auto kept = [](const Tensors& all, const Tensors& deciding) {
        Tensors result;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (needsGradient(deciding[i])) result.push_back(all[i]);
        }
        return result;
    };
    const Tensors sources = joined(inputs_, parameters_);
    const Tensors found =
        torch::autograd::grad(kept(outputs_, outputs_), kept(sources, sources), kept(outputGradients_, outputs_),
                              /*retain_graph=*/false, /*create_graph=*/false, /*allow_unused=*/true);
    gradients_.clear();
    auto next = found.begin();
    for (const at::Tensor& source : sources) gradients_.push_back(needsGradient(source) ? *next++ : at::Tensor());
}

CapturedFunction::Tensors CapturedFunction::operator()(const Tensors& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].defined()) inputs_[i].detach().copy_(inputs[i].detach());
    }
    forward_();
    Tensors outputs = copies(outputs_);
    if (backward_)
        attachNode(name_, joined(inputs, parameters_), outputs,
                   [this](const Tensors& gradients) { return backward(gradients); });
    return outputs;
}

CapturedFunction::Tensors CapturedFunction::backward(const Tensors& outputGradients) {
    for (std::size_t i = 0; i < outputGradients_.size(); ++i) {
        if (!outputGradients_[i].defined()) continue;
        if (outputGradients[i].defined()) {
            outputGradients_[i].copy_(outputGradients[i]);
        } else {
            outputGradients_[i].zero_();
        }
    }
    backward_();
    return copies(gradients_);
}

}  // namespace gfnprof::fused
