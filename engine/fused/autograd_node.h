#pragma once

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>
#include <torch/version.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace gfnprof::fused {

using TensorList = std::vector<at::Tensor>;
/// From the outputs' gradients to the inputs'. Any of either may be undefined, which means zero.
using Backward = std::function<TensorList(const TensorList&)>;

/// Makes `outputs` the results of one autograd node of `inputs`.
inline void attachNode(std::string name, const TensorList& inputs, const TensorList& outputs, Backward backward) {
    struct Node : torch::autograd::Node {
        std::string name() const override { return title; }

        std::string title;
        Backward function;

    protected:
        TensorList apply(TensorList&& gradients) override { return function(gradients); }
    };
#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 13
    const auto node = std::make_shared<Node>();
#else
    const auto node = c10::make_intrusive<Node>();
#endif
    node->title = std::move(name);
    node->function = std::move(backward);
    node->set_next_edges(torch::autograd::collect_next_edges(inputs));
    torch::autograd::set_history(outputs, node);
}

}  // namespace gfnprof::fused
