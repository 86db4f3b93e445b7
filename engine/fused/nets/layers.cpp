#include "fused/nets/layers.h"

#include <span>

#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

LayerNorm::LayerNorm(Weight& weight, Weight& bias, Index capacity)
    : weight_(&weight), bias_(&bias), standardized_(capacity, weight.value.cols), scales_(capacity, 1) {}

void LayerNorm::forward(Matrix table, Range rows) const {
    const Scope scope("fused::layer_norm");
    parallelFor(rows, 0.5 * static_cast<double>(rows.size() * table.cols), 1, [&](Range part) {
        kernels().layerNorm(table[part], {standardized_[part], scales_[part], weight_->value.data}, bias_->value.data);
    });
}

void LayerNorm::backward(Matrix gradientTable, Range rows) const {
    const Scope scope("fused::layer_norm_backward");
    const double nanos = 0.4 * static_cast<double>(rows.size() * gradientTable.cols);
    parallelFor({0, gradientTable.cols}, nanos, kMaxLanes, [&](Range cols) {
        const Matrix gradient = gradientTable[rows].columns(cols);
        kernels().addColumnSums(gradient, bias_->gradient.data + cols.begin);
        kernels().addColumnProducts(gradient, standardized_[rows].columns(cols), weight_->gradient.data + cols.begin);
    });
    parallelFor(rows, nanos, 1, [&](Range part) {
        kernels().layerNormBackward(gradientTable[part], {standardized_[part], scales_[part], weight_->value.data});
    });
}

Stack::Stack(Weights& weights, const std::string& name, Index in, const std::vector<gfn::Block>& blocks, Index capacity,
             gfn::Rate rate, Index oneHot) {
    for (const gfn::Block& block : blocks) {
        const std::string prefix = name + "." + std::to_string(layers_.size());
        const bool keepsSlope = block.activation == gfn::Activation::Gelu;
        const Sparsity sparsity{!layers_.empty() && layers_.back().activation == gfn::Activation::Relu,
                                block.activation == gfn::Activation::Relu && !block.normalized};
        layers_.push_back({Linear(weights, prefix, in, block.width, rate, layers_.empty() ? oneHot : 0, sparsity),
                           std::nullopt, block.activation, Table(capacity, block.width),
                           Table(capacity, keepsSlope ? block.width : 0), Table(capacity, block.width)});
        if (block.normalized) {
            Weight& scale = weights.vector(prefix + ".norm.weight", block.width, rate);
            layers_.back().norm.emplace(scale, weights.vector(prefix + ".norm.bias", block.width, rate), capacity);
        }
        in = block.width;
    }
}

void Stack::forward(Matrix inputTable, Range rows) const {
    forwardFrom(0, inputTable, rows);
}

void Stack::forwardFrom(std::size_t first, Matrix inputTable, Range rows) const {
    for (const Layer& layer : std::span(layers_).subspan(first)) {
        layer.linear.forward(inputTable[rows], layer.output[rows], layer.isPlainRelu());
        if (layer.norm) layer.norm->forward(layer.output, rows);
        if (!layer.isPlainRelu()) activate(layer.activation, layer.output[rows], layer.slope[rows]);
        inputTable = layer.output;
    }
}

bool Stack::steps(const StateRows& input) const {
    return layers_.front().isPlainRelu() && layers_.front().linear.canStep(input);
}

void Stack::forward(const StateRows& input, Range rows) {
    if (!steps(input)) {
        forward(input.states, rows);
        return;
    }
    // The table of the gradient is free until the backward pass.
    const Layer& first = layers_.front();
    first.linear.stepForward(input, rows, first.gradient, first.output);
    steppedRows_ = rows.end;
    forwardFrom(1, first.output, rows);
}

void Stack::backwardToFirst(std::size_t top, Range rows) const {
    for (std::size_t index = top + 1; index-- > 0;) {
        const Layer& layer = layers_[index];
        activateBackward(layer.activation, layer.output[rows], layer.slope[rows], layer.gradient[rows]);
        if (layer.norm) layer.norm->backward(layer.gradient, rows);
        if (index > 0)
            layer.linear.backward(layers_[index - 1].output[rows], layer.gradient[rows],
                                  layers_[index - 1].gradient[rows]);
    }
}

void Stack::backward(Matrix inputTable, Range rows, Matrix inputGradientTable) const {
    backwardToFirst(layers_.size() - 1, rows);
    const Layer& first = layers_.front();
    first.linear.backward(inputTable[rows], first.gradient[rows],
                          inputGradientTable ? inputGradientTable[rows] : Matrix());
}

void Stack::backward(const StateRows& input, Range rows, FactoredGradient* factors) const {
    std::size_t top = layers_.size() - 1;
    if (factors != nullptr) {
        for (; top > 0 && layers_[top].isPlainRelu(); --top) {
            const ModuleScope module(layers_[top].linear.path());
            if (!factors->passThrough(layers_[top].linear, layers_[top - 1].output[rows], layers_[top].output[rows]))
                break;
        }
        factors->expand(layers_[top].gradient[rows]);
    }
    backwardToFirst(top, rows);
    const Layer& first = layers_.front();
    if (!steps(input)) {
        first.linear.backward(input.states[rows], first.gradient[rows]);
    } else if (rows.begin == 0) {
        first.linear.stepBackward(input, first.gradient[Range{0, steppedRows_}]);
    }
}

LinearHeads::LinearHeads(Weights& weights, const NetworkPlan& plan, Index in, bool followsRelu) {
    for (const gfn::Head head : gfn::kHeads) {
        if (!plan.heads[head]) continue;
        heads_[head].emplace(weights, plan.spec.headName(head), in, plan.spec.widths[head], gfn::rateOf(head), 0,
                             Sparsity{followsRelu, true, true});
    }
}

void LinearHeads::forward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& outputs) const {
    for (const gfn::Head head : gfn::kHeads) {
        const auto& linear = heads_[head];
        if (heads[head] && linear) linear->forward(features[rows], outputs[head][rows]);
    }
}

void LinearHeads::backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                           Matrix featureGradient, bool accumulate) const {
    for (const gfn::Head head : gfn::kHeads) {
        const auto& linear = heads_[head];
        if (!heads[head] || !linear) continue;
        linear->backward(features[rows], gradients[head][rows], featureGradient[rows], accumulate);
        accumulate = true;
    }
}

void LinearHeads::backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                           FactoredGradient& factors) const {
    for (const gfn::Head head : gfn::kHeads) {
        const auto& linear = heads_[head];
        if (!heads[head] || !linear) continue;
        linear->backward(features[rows], gradients[head][rows]);
        factors.addHead(*linear, gradients[head][rows]);
    }
}

}  // namespace gfnprof::fused
