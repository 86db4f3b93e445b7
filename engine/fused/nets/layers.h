#pragma once

// The twins of the layers in gfn/nets/layers.h. Their parameters have the same names.

#include <optional>
#include <string>
#include <vector>

#include "fused/nets/live_backward.h"
#include "fused/nets/network.h"

namespace gfnprof::fused {

/// Which sides of a linear map are next to a ReLU, and so hold many zeros.
struct Sparsity {
    bool input = false;
    bool outputGradient = false;
};

/// A matrix without a bias.
class Projection {
public:
    explicit Projection(Weight& weight, Sparsity sparsity = {});

    void forward(Matrix x, Matrix y, const float* bias = nullptr, bool relu = false) const;
    void addForward(Matrix x, Matrix y) const;
    /// Both of the next two. Leaves `xGradient` alone if it is empty.
    void backward(Matrix x, Matrix yGradient, Matrix xGradient, bool accumulate);
    void backwardWeights(Matrix x, Matrix yGradient) const;
    void backwardInput(Matrix yGradient, Matrix xGradient, bool accumulate = false);
    Weight& weight() const { return *weight_; }

private:
    Weight* weight_;
    Sparsity sparsity_;
    Table transposed_{weight_->value.cols, weight_->value.rows};
    Index transposedVersion_ = -1;
    std::optional<LiveBackward> live_;
};

class Linear {
public:
    /// With `oneHot`, each number of x picks one of that many inputs, and the product is a sum of rows.
    Linear(Weights& weights, const std::string& name, Index in, Index out, gfn::Rate rate = gfn::Rate::Policy,
           Index oneHot = 0, Sparsity sparsity = {});

    void forward(Matrix x, Matrix y, bool relu = false) const;
    /// Leaves `xGradient` alone if it is empty.
    void backward(Matrix x, Matrix yGradient, Matrix xGradient = {}, bool accumulate = false);

private:
    std::string path_;
    Projection projection_;
    Weight* bias_;
    Index oneHot_;
};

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
    void backward(Matrix inputTable, Range rows, Matrix inputGradientTable = {});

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
    };
    std::vector<Layer> layers_;
};

class LinearHeads {
public:
    LinearHeads(Weights& weights, const NetworkPlan& plan, Index in);

    void forward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& outputs) const;
    /// Adds to `featureGradient` if `accumulate` is set, and otherwise overwrites it.
    void backward(Matrix features, Range rows, gfn::Heads heads, const gfn::PerHead<Table>& gradients,
                  Matrix featureGradient, bool accumulate = false);

private:
    gfn::PerHead<std::optional<Linear>> heads_;
};

}  // namespace gfnprof::fused
