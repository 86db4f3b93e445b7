#include "fused/nets/factored_gradient.h"

#include <algorithm>
#include <utility>

#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

// What work costs, in multiply-adds of a dense product.
constexpr double kCostOfHalfSparseTerm = 1.5;
constexpr double kCostOfSparseTerm = 2.2;
constexpr double kCostOfScalarMove = 25;

void zeroPadding(Matrix table) {
    for (Index row = 0; row < table.rows; ++row)
        std::fill_n(table[row] + table.cols, roundUp(table.cols, kMaxLanes) - table.cols, 0.0F);
}

}  // namespace

FactoredGradient::FactoredGradient(Index width)
    : coefficients_(kMaxRows, kMaxRank + kMaxLanes),
      basis_(kMaxRank, width),
      scratch_(kMaxRank, width),
      counts_(1, width),
      usual_(1, width),
      mixedUsual_(1, width),
      totals_(1, kMaxRank),
      mixed_(roundUp(width, kMaxLanes)) {}

void FactoredGradient::reset(Index rows, Index width) {
    rows_ = rows;
    width_ = width;
    rank_ = 0;
    nonzeros_ = 0;
}

void FactoredGradient::addHead(const Linear& head, Matrix gradient) {
    const Matrix weights = head.projection().transposed();
    const Scope scope("fused::factor_gradient");
    for (Index i = 0; i < gradient.cols; ++i) std::copy_n(weights[i], roundUp(width_, kMaxLanes), basis_[rank_ + i]);
    const Matrix to = coefficients({rank_, rank_ + gradient.cols});
    for (Index row = 0; row < rows_; ++row) {
        const float* from = gradient[row];
        float* copy = to[row];
        std::int32_t nonzeros = 0;
#pragma omp simd reduction(+ : nonzeros)
        for (Index i = 0; i < gradient.cols; ++i) {
            copy[i] = from[i];
            nonzeros += from[i] != 0 ? 1 : 0;
        }
        nonzeros_ += nonzeros;
    }
    rank_ += gradient.cols;
}

std::optional<Index> FactoredGradient::findMixedUnits(Matrix y, Index inputs) {
    const Scope scope("fused::find_mixed_units");
    parallelFor({0, width_}, 0.1 * static_cast<double>(rows_ * width_), 4 * kMaxLanes,
                [&](Range cols) { kernels().countPositive(y.columns(cols), counts_.data + cols.begin); });
    Index on = 0;
    Index exceptions = 0;
    mixedCount_ = 0;
    for (std::int32_t unit = 0; unit < width_; ++unit) {
        const auto count = static_cast<Index>(counts_.data[unit]);
        const Index minority = std::min(count, rows_ - count);
        on += count;
        exceptions += minority;
        usual_.data[unit] = mixedUsual_.data[mixedCount_] = minority < count ? 1 : 0;
        mixed_[mixedCount_] = unit;
        mixedCount_ += minority > 0 ? 1 : 0;
    }
    // The last vector of indices is read whole, and a wider layer may have left its own there.
    std::fill(mixed_.data() + mixedCount_, mixed_.data() + roundUp(mixedCount_, kMaxLanes), 0);
    const auto real = [](Index count) { return static_cast<double>(count); };
    const double ordinary = kCostOfHalfSparseTerm * real((nonzeros_ * width_) + (2 * on * inputs));
    const double factored =
        real(rows_ * rank_ * mixedCount_) + (kCostOfSparseTerm * real(2 * (nonzeros_ + exceptions) * inputs)) +
        real(2 * rank_ * inputs * width_) + (kCostOfScalarMove * real(mixedCount_ * (inputs + rows_ + rank_)));
    return factored < ordinary && rank_ + mixedCount_ <= kMaxRank ? std::optional(exceptions) : std::nullopt;
}

/// Where a mixed unit is on against its habit, its gradient is added; where it is off, the gradient is taken back.
void FactoredGradient::addExceptions(Matrix y) {
    if (mixedCount_ == 0) return;
    const Matrix mixedBasis = corner(scratch_, rank_, mixedCount_);
    {
        const Scope scope("fused::factor_gradient");
        for (Index row = 0; row < rank_; ++row) {
            for (Index i = 0; i < mixedCount_; ++i) mixedBasis[row][i] = basis_[row][mixed_[i]];
        }
        zeroPadding(mixedBasis);
    }
    const Matrix exceptions = coefficients({rank_, rank_ + mixedCount_});
    multiply("fused::linear_input_gradient",
             {.a = coefficients({0, rank_}), .b = mixedBasis, .c = exceptions, .sparseA = true});
    const Scope scope("fused::relu_backward");
    parallelFor({0, rows_}, 0.5 * static_cast<double>(rows_ * mixedCount_), 1, [&](Range rows) {
        kernels().keepExceptions(y[rows], mixed_.data(), mixedUsual_.data, exceptions[rows]);
    });
}

void FactoredGradient::addWeightGradients(const Linear& layer, Matrix x) {
    const Matrix all = coefficients({0, rank_ + mixedCount_});
    const Matrix basis = corner(basis_, rank_, width_);
    const Matrix sums = corner(scratch_, all.cols, x.cols);
    const Matrix gradient = layer.projection().weight().gradient;
    multiply("fused::linear_weight_gradient", {.a = all, .b = x, .c = sums, .transposeA = true, .sparseA = true});
    multiply("fused::linear_weight_gradient",
             {.a = sums[Range{0, rank_}], .b = basis, .c = gradient, .transposeA = true, .accumulate = true});
    addToColumns(sums[Range{rank_, all.cols}], gradient, mixed_.data());

    const Matrix bias = layer.bias().gradient;
    std::fill_n(totals_.data, totals_.cols, 0.0F);
    addColumnSums(all, totals_.data);
    multiply("fused::bias_gradient", {.a = totals_.columns({0, rank_}), .b = basis, .c = bias, .accumulate = true});
    for (Index i = 0; i < mixedCount_; ++i) bias.data[mixed_[i]] += totals_.data[rank_ + i];
}

bool FactoredGradient::passThrough(const Linear& layer, Matrix x, Matrix y) {
    const std::optional<Index> exceptions = findMixedUnits(y, x.cols);
    if (!exceptions) return false;
    addExceptions(y);
    const Matrix basis = corner(basis_, rank_, width_);
    activateBackward(gfn::Activation::Relu, {usual_.data, rank_, width_, 0}, {}, basis);
    addWeightGradients(layer, x);

    const Matrix weights = layer.projection().transposed();
    multiply("fused::linear_input_gradient",
             {.a = basis, .b = weights, .c = corner(scratch_, rank_, x.cols), .sparseA = true});
    for (Index i = 0; i < mixedCount_; ++i)
        std::copy_n(weights[mixed_[i]], roundUp(x.cols, kMaxLanes), scratch_[rank_ + i]);
    std::swap(basis_, scratch_);
    width_ = x.cols;
    rank_ += mixedCount_;
    nonzeros_ += *exceptions;
    return true;
}

void FactoredGradient::expand(Matrix to) const {
    multiply("fused::linear_input_gradient",
             {.a = coefficients({0, rank_}), .b = corner(basis_, rank_, width_), .c = to, .sparseA = true});
}

}  // namespace gfnprof::fused
