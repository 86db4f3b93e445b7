#pragma once

// The twins of the layers in gfn/nets/layers.h. Their parameters have the same names.

#include <optional>
#include <string>
#include <vector>

#include "fused/nets/factored_gradient.h"

namespace gfnprof::fused {

/// Works in place. Several may share their weights.
class LayerNorm {
public:
    LayerNorm(Weight& weight, Weight& bias, Index capacity);

    void forward(Matrix table, Range rows) const;
    void backward(Matrix gradientTable, Range rows) const;

private:
    Weight* weight_;
    Weight* bias_;
    Table standardized_;
    Table scales_;
};

class Stack {
public:
    Stack(Weights& weights, const std::string& name, Index in, const std::vector<gfn::Block>& blocks, Index capacity,
          gfn::Rate rate = gfn::Rate::Policy, Index oneHot = 0);

    void forward(Matrix inputTable, Range rows) const;
    /// From `gradient()`, which it uses up.
    void backward(Matrix inputTable, Range rows, Matrix inputGradientTable = {}) const;

    /// The same for the states of an iteration, which lets the first layer go by what has changed since a neighbour.
    void forward(const StateRows& input, Range rows);
    /// Blocks of rows must come from the last to the first. Starts from `factors` instead of `gradient()`, unless that
    /// is null.
    void backward(const StateRows& input, Range rows, FactoredGradient* factors) const;

    Matrix output() const { return layers_.back().output; }
    Matrix gradient() const { return layers_.back().gradient; }

private:
    struct Layer {
        Linear linear;
        std::optional<LayerNorm> norm;
        gfn::Activation activation;
        Table output;
        Table slope;
        Table gradient;

        bool isPlainRelu() const { return activation == gfn::Activation::Relu && !norm; }
    };
    void forwardFrom(std::size_t first, Matrix inputTable, Range rows) const;
    bool steps(const StateRows& input) const;
    /// Goes from the output of layer `top` to that of the first layer's linear map.
    void backwardToFirst(std::size_t top, Range rows) const;

    std::vector<Layer> layers_;
    Index steppedRows_ = 0;
};

class LinearHeads {
public:
    LinearHeads(Weights& weights, const NetworkPlan& plan, Index in, bool followsRelu = false);

    void forward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& outputs) const;
    /// Adds to `featureGradient` if `accumulate` is set, and otherwise overwrites it.
    void backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                  Matrix featureGradient, bool accumulate = false) const;
    /// The same, but adds the gradient of the features to `factors`.
    void backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                  FactoredGradient& factors) const;

private:
    gfn::PerHead<std::optional<Linear>> heads_;
};

}  // namespace gfnprof::fused
