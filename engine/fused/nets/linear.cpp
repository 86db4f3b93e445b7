#include "fused/nets/linear.h"

#include <algorithm>

#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// With fewer inputs, their product costs no more than reading and writing a row.
constexpr Index kMinSteppedInputs = 12;
/// With fewer rows, transposing a wide layer's gradient costs more than its zeros save.
constexpr Index kMinRowsToTranspose = 200;

}  // namespace

Matrix Projection::transposed() const {
    if (transposedVersion_ != weight_->version) {
        transpose(weight_->value, transposed_);
        transposedVersion_ = weight_->version;
    }
    return transposed_;
}

void Projection::forward(Matrix x, Matrix y, const float* bias, bool relu) const {
    if (y.cols <= kMaxNarrowOutputs && x.cols % kMaxLanes == 0 && bias != nullptr && !relu) {
        multiplyNarrow("fused::linear", x, transposed(), bias, y);
        return;
    }
    multiply("fused::linear",
             {.a = x, .b = weight_->value, .c = y, .bias = bias, .relu = relu, .sparseA = sparsity_.input});
}

void Projection::addForward(Matrix x, Matrix y) const {
    multiply("fused::linear", {.a = x, .b = weight_->value, .c = y, .accumulate = true});
}

void Projection::backwardWeights(Matrix x, Matrix yGradient) const {
    const bool isNarrow = yGradient.cols <= kMaxNarrowOutputs;
    const bool isMasked = sparsity_.masked && x.rows >= kMinRowsToTranspose;
    if (x.cols % kMaxLanes == 0 && (isNarrow || isMasked)) {
        multiply("fused::linear_weight_gradient",
                 {.a = yGradient, .b = x, .c = transposedGradient_, .transposeA = true, .sparseA = !isNarrow});
        addToColumns(transposedGradient_, weight_->gradient);
        return;
    }
    multiply("fused::linear_weight_gradient", {.a = x,
                                               .b = yGradient,
                                               .c = weight_->gradient,
                                               .transposeA = true,
                                               .accumulate = true,
                                               .sparseA = sparsity_.input});
}

void Projection::backwardInput(Matrix yGradient, Matrix xGradient, bool accumulate) const {
    multiply("fused::linear_input_gradient", {.a = yGradient,
                                              .b = transposed(),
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
    parallelFor({0, x.rows}, 0.1 * static_cast<double>(x.rows * x.cols * y.cols), 1, [&](Range rows) {
        kernels().oneHotForward(x[rows], oneHot_, projection_.weight().value, bias_->value.data, y[rows], relu);
    });
}

void Linear::backward(Matrix x, Matrix yGradient, Matrix xGradient, bool accumulate) const {
    const ModuleScope module(path_);
    addColumnSums(yGradient, bias_->gradient.data);
    if (oneHot_ == 0) {
        if (xGradient) projection_.backwardInput(yGradient, xGradient, accumulate);
        projection_.backwardWeights(x, yGradient);
        return;
    }
    const Scope scope("fused::one_hot_weight_gradient");
    const Matrix gradient = projection_.weight().gradient;
    parallelFor({0, yGradient.cols}, 0.1 * static_cast<double>(x.rows * x.cols * yGradient.cols), 4 * kMaxLanes,
                [&](Range cols) {
                    for (Index row = 0; row < x.rows; ++row) {
                        for (Index i = 0; i < x.cols; ++i) {
                            kernels().addScaled(gradient[(i * oneHot_) + static_cast<Index>(x[row][i])] + cols.begin,
                                                yGradient[row] + cols.begin, 1, cols.size());
                        }
                    }
                });
}

bool Linear::canStep(const StateRows& input) const {
    return input.neighbours != nullptr && oneHot_ == 0 && input.states.cols >= kMinSteppedInputs;
}

void Linear::stepForward(const StateRows& input, Range rows, Matrix sums, Matrix y) const {
    const ModuleScope module(path_);
    const Scope scope("fused::stepwise_linear");
    parallelFor({0, y.cols}, 0.2 * static_cast<double>(rows.size() * y.cols), 4 * kMaxLanes, [&](Range cols) {
        kernels().stepwiseForward({input.states, input.neighbours, projection_.weight().value.columns(cols),
                                   bias_->value.data + cols.begin, sums.columns(cols)},
                                  rows, y.columns(cols));
    });
}

void Linear::stepBackward(const StateRows& input, Matrix yGradient) const {
    const ModuleScope module(path_);
    const Scope scope("fused::stepwise_weight_gradient");
    parallelFor(
        {0, yGradient.cols}, 0.2 * static_cast<double>(yGradient.rows * yGradient.cols), 4 * kMaxLanes,
        [&](Range cols) {
            kernels().stepwiseBackward({input.states, input.neighbours, projection_.weight().gradient.columns(cols),
                                        bias_->gradient.data + cols.begin, yGradient.columns(cols)});
        });
}

}  // namespace gfnprof::fused
