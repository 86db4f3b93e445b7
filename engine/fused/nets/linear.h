#pragma once

// The twin of a linear layer. Its parameters have the same names.

#include <optional>
#include <string>

#include "fused/nets/network.h"

namespace gfnprof::fused {

/// Which sides of a linear map hold many zeros, as they do next to a ReLU.
struct Sparsity {
    bool input = false;
    bool outputGradient = false;
    bool masked = false;  ///< The outputs are logits, whose gradient has more zeros than the input.
};

/// A matrix without a bias.
class Projection {
public:
    explicit Projection(Weight& weight, Sparsity sparsity = {}) : weight_(&weight), sparsity_(sparsity) {}

    void forward(Matrix x, Matrix y, const float* bias = nullptr, bool relu = false) const;
    void addForward(Matrix x, Matrix y) const;
    void backwardWeights(Matrix x, Matrix yGradient) const;
    void backwardInput(Matrix yGradient, Matrix xGradient, bool accumulate = false) const;
    Weight& weight() const { return *weight_; }
    /// The weights as outputs × inputs.
    Matrix transposed() const;

private:
    Weight* weight_;
    Sparsity sparsity_;
    Table transposed_{weight_->value.cols, weight_->value.rows};
    Table transposedGradient_{weight_->value.cols, weight_->value.rows};
    mutable Index transposedVersion_ = -1;
};

class Linear {
public:
    /// With `oneHot`, each number of x picks one of that many inputs, and the product is a sum of rows.
    Linear(Weights& weights, const std::string& name, Index in, Index out, gfn::Rate rate = gfn::Rate::Policy,
           Index oneHot = 0, Sparsity sparsity = {});

    void forward(Matrix x, Matrix y, bool relu = false) const;
    /// Leaves `xGradient` alone if it is empty.
    void backward(Matrix x, Matrix yGradient, Matrix xGradient = {}, bool accumulate = false) const;

    /// Whether it pays to compute each row from its neighbour's, by the inputs that differ, with the next two.
    bool canStep(const StateRows& input) const;
    /// Includes a ReLU. `sums` keeps the outputs before it, for later rows. Both are whole tables.
    void stepForward(const StateRows& input, Range rows, Matrix sums, Matrix y) const;
    /// Takes the gradient of all rows at once, and uses it up.
    void stepBackward(const StateRows& input, Matrix yGradient) const;

    const std::string& path() const { return path_; }
    const Projection& projection() const { return projection_; }
    Weight& bias() const { return *bias_; }

private:
    std::string path_;
    Projection projection_;
    Weight* bias_;
    Index oneHot_;
};

}  // namespace gfnprof::fused
