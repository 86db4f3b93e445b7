// First layers, which add up a few rows of the weights. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_INPUTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_INPUTS_INL_H
#undef GFNPROF_FUSED_INPUTS_INL_H
#else
#define GFNPROF_FUSED_INPUTS_INL_H
#endif

#include "fused/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

/// to = from + scale·x, over padded rows.
HWY_INLINE void addRow(const float* from, float scale, const float* x, float* to, Index cols, bool rectifies = false) {
    for (Index i = 0; i < cols; i += kLanes) {
        const Vec sum = hn::MulAdd(splat(scale), load(x + i), load(from + i));
        store(to + i, rectifies ? relu(sum) : sum);
    }
}

inline void oneHotForward(Matrix x, Index oneHot, Matrix weight, const float* bias, Matrix y, bool rectifies) {
    for (Index row = 0; row < x.rows; ++row) {
        for (Index i = 0; i < x.cols; ++i) {
            addRow(i == 0 ? bias : y[row], 1, weight[(i * oneHot) + static_cast<Index>(x[row][i])], y[row], y.cols,
                   rectifies && i + 1 == x.cols);
        }
    }
}

/// Calls `take(i, change)` for each number of a row's state that differs from its neighbour's, or from 0 without one.
template <typename Take>
HWY_INLINE void forEachChange(const StepwiseTables& tables, Index row, const Take& take) {
    const float* state = tables.states[row];
    const float* other = tables.neighbours[row] < 0 ? nullptr : tables.states[tables.neighbours[row]];
    for (Index first = 0; first < tables.states.cols; first += kLanes) {
        const Vec before = other != nullptr ? load(other + first) : splat(0);
        for (std::uint64_t lanes = nonzeroLanes(load(state + first) - before); lanes != 0; lanes &= lanes - 1) {
            const Index i = first + __builtin_ctzll(lanes);
            take(i, state[i] - (other != nullptr ? other[i] : 0));
        }
    }
}

inline void stepwiseForward(const StepwiseTables& tables, Range rows, Matrix y) {
    for (Index row = rows.begin; row < rows.end; ++row) {
        float* sums = tables.sums[row];
        const float* from = tables.neighbours[row] < 0 ? tables.bias : tables.sums[tables.neighbours[row]];
        forEachChange(tables, row, [&](Index i, float change) HWY_ATTR {
            addRow(from, change, tables.weight[i], sums, y.cols);
            from = sums;
        });
        if (from != sums) std::copy_n(from, roundUp(y.cols, kLanes), sums);
        float* output = y[row];
        for (Index i = 0; i < y.cols; i += kLanes) store(output + i, relu(load(sums + i)));
    }
}

/// A change of an input acts on its row and on all rows that were computed from it, so their gradients are added up.
inline void stepwiseBackward(const StepwiseTables& tables) {
    const Index cols = tables.sums.cols;
    for (Index row = tables.sums.rows; row-- > 0;) {
        const float* gradient = tables.sums[row];
        forEachChange(tables, row, [&](Index i, float change) HWY_ATTR {
            addRow(tables.weight[i], change, gradient, tables.weight[i], cols);
        });
        float* source = tables.neighbours[row] < 0 ? tables.bias : tables.sums[tables.neighbours[row]];
        addRow(source, 1, gradient, source, cols);
    }
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
