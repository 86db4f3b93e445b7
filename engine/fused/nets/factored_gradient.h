#pragma once

#include "fused/nets/linear.h"

namespace gfnprof::fused {

/// The gradient of a ReLU layer's output as the product of sparse coefficients, with a row per state, and a small
/// basis.
///
/// At the top of a network the coefficients are the gradients of the few logits, and the basis is the heads' weights.
/// Most units of a deep layer are on in nearly all states of a batch, or off in nearly all. That usual pattern is
/// applied to the basis, which then passes through the layer in place of the rows. A unit that is mixed joins the
/// basis, with a coefficient in each state where it is an exception. This only reorders the sums of the ordinary
/// backward pass.
class FactoredGradient {
public:
    static constexpr Index kMaxRows = 1024;
    static constexpr Index kMaxRank = 448;

    /// `width` is that of the widest layer.
    explicit FactoredGradient(Index width);

    /// Makes it the zero gradient of a table of this shape.
    void reset(Index rows, Index width);
    /// Adds the gradient of a head's input, given that of its output.
    void addHead(const Linear& head, Matrix gradient);
    /// Adds to the gradients of the layer's weights, and becomes the gradient of its input `x`. `y` is its output after
    /// the ReLU. Does nothing and returns false if the ordinary pass is less work.
    bool passThrough(const Linear& layer, Matrix x, Matrix y);
    /// Overwrites `to` with the product.
    void expand(Matrix to) const;

private:
    /// Finds the mixed units, and returns the number of exceptions, or nothing if they are too many to pay.
    std::optional<Index> findMixedUnits(Matrix y, Index inputs);
    void addExceptions(Matrix y);
    void addWeightGradients(const Linear& layer, Matrix x);

    Matrix coefficients(Range columns) const { return coefficients_[Range{0, rows_}].columns(columns); }
    static Matrix corner(Matrix table, Index rows, Index cols) { return table[Range{0, rows}].columns({0, cols}); }

    Index rows_ = 0;
    Index width_ = 0;
    Index rank_ = 0;
    Index nonzeros_ = 0;  ///< Among the coefficients.
    Index mixedCount_ = 0;
    Table coefficients_;
    Table basis_;
    Table scratch_;  ///< Has a row for each of the basis.
    Table counts_;
    Table usual_;       ///< 1 for each unit that is on in most states, and 0 for the others.
    Table mixedUsual_;  ///< The same for the mixed units.
    Table totals_;      ///< Of each column of the coefficients.
    Buffer<std::int32_t> mixed_;
};

}  // namespace gfnprof::fused
