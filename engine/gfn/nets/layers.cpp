#include "gfn/nets/layers.h"

#include <ATen/ATen.h>

#include <cmath>

#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

at::Tensor activate(at::Tensor x, Activation activation) {
    switch (activation) {
        case Activation::Relu:
            return x.relu_();
        case Activation::Elu:
            return at::elu(x);
        case Activation::Gelu:
            return at::gelu(x);
        case Activation::None:
            break;
    }
    return x;
}

}  // namespace

Linear::Linear(Parameters& parameters, const std::string& name, std::int64_t in, std::int64_t out, Rate rate)
    : path(name),
      weight(parameters.uniform(name + ".weight", {out, in}, 1 / std::sqrt(in), rate)),
      bias(parameters.uniform(name + ".bias", {out}, 1 / std::sqrt(in), rate)) {}

at::Tensor Linear::operator()(const at::Tensor& x) const {
    const ModuleScope scope(path);
    return at::linear(x, weight, bias);
}

LayerNorm::LayerNorm(Parameters& parameters, const std::string& name, std::int64_t width, Rate rate)
    : path(name),
      weight(parameters.constant(name + ".weight", {width}, 1, rate)),
      bias(parameters.constant(name + ".bias", {width}, 0, rate)) {}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
    const ModuleScope scope(path);
    return at::layer_norm(x, weight.sizes(), weight, bias, kLayerNormEpsilon);
}

Stack::Stack(Parameters& parameters, const std::string& name, std::int64_t in, const std::vector<Block>& blocks,
             Rate rate) {
    for (const Block& block : blocks) {
        const std::string prefix = name + "." + std::to_string(layers_.size());
        layers_.push_back({Linear(parameters, prefix, in, block.width, rate), std::nullopt, block.activation});
        if (block.normalized) layers_.back().norm.emplace(parameters, prefix + ".norm", block.width, rate);
        in = block.width;
    }
}

at::Tensor Stack::operator()(at::Tensor x) const {
    for (const Layer& layer : layers_) {
        x = layer.linear(x);
        if (layer.norm) x = (*layer.norm)(x);
        x = activate(x, layer.activation);
    }
    return x;
}

double Stack::activationsPerRow() const {
    double total = 0;
    for (const Layer& layer : layers_) {
        const bool inPlace = !layer.norm && layer.activation == Activation::Relu;
        total += static_cast<double>(layer.linear.bias.numel()) * (inPlace ? 1 : 2);
    }
    return total;
}

LinearHeads::LinearHeads(Parameters& parameters, const NetworkSpec& spec, std::int64_t in) {
    for (const Head head : kHeads) {
        if (spec.widths[head] > 0)
            heads_[head].emplace(parameters, spec.headName(head), in, spec.widths[head], rateOf(head));
    }
}

Outputs LinearHeads::operator()(const at::Tensor& features, Heads heads) const {
    Outputs outputs;
    for (const Head head : kHeads) {
        const auto& linear = heads_[head];
        if (heads[head] && linear) outputs[head] = (*linear)(features);
    }
    return outputs;
}

}  // namespace gfnprof::gfn
