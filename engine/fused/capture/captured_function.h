#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "fused/capture/recorder.h"

namespace gfnprof::fused {

/// A differentiable function of tensors, recorded once forward and once backward, as one autograd node. It holds one
/// call's activations, so a call must be differentiated before the next is made.
class CapturedFunction {
public:
    using Tensors = std::vector<at::Tensor>;
    using Function = std::function<Tensors(const Tensors&)>;

    /// Any input or output may be undefined. Later inputs are shaped like `examples` and need a gradient where they do.
    /// `parameters` are the leaves that the function uses besides. Without grad mode, nothing is recorded backward.
    CapturedFunction(Recorder& recorder, std::string name, const Function& function, const Tensors& examples,
                     Tensors parameters);
    CapturedFunction(const CapturedFunction&) = delete;
    CapturedFunction& operator=(const CapturedFunction&) = delete;
    ~CapturedFunction() = default;

    Tensors operator()(const Tensors& inputs);

private:
    void differentiate();
    Tensors backward(const Tensors& outputGradients);

    std::string name_;
    Tensors inputs_;
    Tensors parameters_;
    Tensors outputs_;
    Tensors outputGradients_;
    Tensors gradients_;  ///< Of the inputs, then of the parameters.
    Work forward_;
    Work backward_;
};

}  // namespace gfnprof::fused
