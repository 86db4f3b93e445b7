#include "fused/nets/layers.h"

#include <algorithm>

#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

Projection::Projection(Weight& weight, Sparsity sparsity) : weight_(&weight), sparsity_(sparsity) {
    if (sparsity.input && sparsity.outputGradient) live_.emplace(weight.value.rows, weight.value.cols);
}

void Projection::forward(Matrix x, Matrix y, const float* bias, bool relu) const {
    multiply("fused::linear",
             {.a = x, .b = weight_->value, .c = y, .bias = bias, .relu = relu, .sparseA = sparsity_.input});
}

void Projection::addForward(Matrix x, Matrix y) const {
    multiply("fused::linear", {.a = x, .b = weight_->value, .c = y, .accumulate = true});
}

void Projection::backward(Matrix x, Matrix yGradient, Matrix xGradient, bool accumulate) {
    if (live_ && xGradient && !accumulate && live_->run(x, yGradient, weight_->value, weight_->gradient, xGradient))
        return;
    if (xGradient) backwardInput(yGradient, xGradient, accumulate);
    backwardWeights(x, yGradient);
}

void Projection::backwardWeights(Matrix x, Matrix yGradient) const {
    multiply("fused::linear_weight_gradient", {.a = x,
                                               .b = yGradient,
                                               .c = weight_->gradient,
                                               .transposeA = true,
                                               .accumulate = true,
                                               .sparseA = sparsity_.input});
}

void Projection::backwardInput(Matrix yGradient, Matrix xGradient, bool accumulate) {
    if (transposedVersion_ != weight_->version) {
        transpose(weight_->value, transposed_);
        transposedVersion_ = weight_->version;
    }
    multiply("fused::linear_input_gradient", {.a = yGradient,
                                              .b = transposed_,
                                              .c = xGradient,
                                              .accumulate = accumulate,
                                              .sparseA = sparsity_.outputGradient});
}

Linear::Linear(Weights& weights, const std::string& name, Index in, Index out, gfn::Rate rate, Index oneHot,
               Sparsity sparsity)
    : path_(name),
      projection_(weights.matrix(name + ".weight", in * std::max<Index>(oneHot, 1), out, rate), sparsity),
      bias_(&weights.vector(name + ".bias", out, rate)),
      oneHot_(oneHot) {}

void Linear::forward(Matrix x, Matrix y, bool relu) const {
    const ModuleScope module(path_);
    if (oneHot_ == 0) {
        projection_.forward(x, y, bias_->value.data, relu);
        return;
    }
    const Scope scope("fused::one_hot_linear");
    const Matrix weight = projection_.weight().value;
    forEach({0, x.rows}, 0.2 * static_cast<double>(x.cols * y.cols), [&](Index row) {
        std::copy_n(bias_->value.data, y.cols, y[row]);
        for (Index i = 0; i < x.cols; ++i) {
            kernels().addScaled(y[row], weight[(i * oneHot_) + static_cast<Index>(x[row][i])], 1, y.cols);
        }
        if (relu) kernels().activate(gfn::Activation::Relu, y[Range{row, row + 1}], {});
    });
}

void Linear::backward(Matrix x, Matrix yGradient, Matrix xGradient, bool accumulate) {
    const ModuleScope module(path_);
    addColumnSums(yGradient, bias_->gradient.data);
    if (oneHot_ == 0) {
        projection_.backward(x, yGradient, xGradient, accumulate);
        return;
    }
    const Scope scope("fused::one_hot_weight_gradient");
    const Matrix gradient = projection_.weight().gradient;
    forEach({0, x.cols}, 0.2 * static_cast<double>(x.rows * yGradient.cols), [&](Index i) {
        for (Index row = 0; row < x.rows; ++row) {
            kernels().addScaled(gradient[(i * oneHot_) + static_cast<Index>(x[row][i])], yGradient[row], 1,
                                yGradient.cols);
        }
    });
}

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
    for (const Layer& layer : layers_) {
        const bool reluInProduct = layer.activation == gfn::Activation::Relu && !layer.norm;
        layer.linear.forward(inputTable[rows], layer.output[rows], reluInProduct);
        if (layer.norm) layer.norm->forward(layer.output, rows);
        if (!reluInProduct) activate(layer.activation, layer.output[rows], layer.slope[rows]);
        inputTable = layer.output;
    }
}

void Stack::backward(Matrix inputTable, Range rows, Matrix inputGradientTable) {
    for (std::size_t index = layers_.size(); index-- > 0;) {
        Layer& layer = layers_[index];
        activateBackward(layer.activation, layer.output[rows], layer.slope[rows], layer.gradient[rows]);
        if (layer.norm) layer.norm->backward(layer.gradient, rows);
        const Matrix input = index > 0 ? layers_[index - 1].output : inputTable;
        const Matrix inputGradient = index > 0 ? layers_[index - 1].gradient : inputGradientTable;
        layer.linear.backward(input[rows], layer.gradient[rows], inputGradient ? inputGradient[rows] : Matrix());
    }
}

LinearHeads::LinearHeads(Weights& weights, const NetworkPlan& plan, Index in) {
    for (const gfn::Head head : gfn::kHeads) {
        if (!plan.heads[head]) continue;
        heads_[head].emplace(weights, plan.spec.headName(head), in, plan.spec.widths[head], gfn::rateOf(head));
    }
}

void LinearHeads::forward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& outputs) const {
    for (const gfn::Head head : gfn::kHeads) {
        const auto& linear = heads_[head];
        if (heads[head] && linear) linear->forward(features[rows], outputs[head][rows]);
    }
}

void LinearHeads::backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                           Matrix featureGradient, bool accumulate) {
    for (const gfn::Head head : gfn::kHeads) {
        auto& linear = heads_[head];
        if (!heads[head] || !linear) continue;
        linear->backward(features[rows], gradients[head][rows], featureGradient[rows], accumulate);
        accumulate = true;
    }
}

}  // namespace gfnprof::fused
