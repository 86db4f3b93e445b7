// Sums and the Adam update. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_SUMS_INL_H
#undef GFNPROF_FUSED_SUMS_INL_H
#else
#define GFNPROF_FUSED_SUMS_INL_H
#endif

#include "fused/simd/vector-inl.h"
#include "gfn/objective.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

inline void addScaled(float* y, const float* x, float scale, Index count) {
    Index i = 0;
    for (; i + kLanes <= count; i += kLanes) store(y + i, hn::MulAdd(splat(scale), load(x + i), load(y + i)));
    for (; i < count; ++i) y[i] += scale * x[i];
}

inline float dot(const float* x, const float* y, Index count) {
    Vec sums = splat(0);
    Index i = 0;
    for (; i + kLanes <= count; i += kLanes) sums = hn::MulAdd(load(x + i), load(y + i), sums);
    float total = sumOf(sums);
    for (; i < count; ++i) total += x[i] * y[i];
    return total;
}

/// Adds `term(x)` of each row to `sums`, which stay in registers for a strip of columns.
template <int Vectors = 8, typename Term>
HWY_INLINE void addOverRows(Matrix x, float* sums, const Term& term, Index col = 0) {
    for (; col + (Vectors * kLanes) <= roundUp(x.cols, kLanes); col += Vectors * kLanes) {
        Vec totals[Vectors];
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) totals[v] = load(sums + col + (v * kLanes));
        for (Index row = 0; row < x.rows; ++row) {
            GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) totals[v] =
                totals[v] + term(load(x[row] + col + (v * kLanes)));
        }
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) store(sums + col + (v * kLanes), totals[v]);
    }
    if constexpr (Vectors > 1) addOverRows<Vectors / 2>(x, sums, term, col);
}

/// Rows are taken a few at a time, so that memory is read nearly in order.
inline constexpr Index kRowsPerPass = 8;

inline void addColumnSums(Matrix x, float* sums) {
    for (Index row = 0; row < x.rows; row += kRowsPerPass)
        addOverRows(x[Range{row, std::min(x.rows, row + kRowsPerPass)}], sums,
                    [](Vec value) HWY_ATTR { return value; });
}

inline void countPositive(Matrix x, float* counts) {
    std::fill_n(counts, roundUp(x.cols, kLanes), 0.0F);
    for (Index row = 0; row < x.rows; row += kRowsPerPass) {
        addOverRows(x[Range{row, std::min(x.rows, row + kRowsPerPass)}], counts,
                    [](Vec value) HWY_ATTR { return hn::IfThenElseZero(value > splat(0), splat(1)); });
    }
}

inline void addColumnProducts(Matrix x, Matrix y, float* sums) {
    for (Index row = 0; row < x.rows; ++row) {
        for (Index i = 0; i < x.cols; i += kLanes)
            store(sums + i, hn::MulAdd(load(x[row] + i), load(y[row] + i), load(sums + i)));
    }
}

inline double sumOfSquares(Matrix x) {
    const Index cols = roundUp(x.cols, kLanes);
    double total = 0;
    for (Index first = 0; first < x.rows; first += kRowsPerPass) {
        // A sum for each row hides the latency of adding.
        Vec pass = splat(0);
        for (Index row = first; row < std::min(x.rows, first + kRowsPerPass); ++row) {
            Vec sum = splat(0);
            for (Index i = 0; i < cols; i += kLanes) sum = hn::MulAdd(load(x[row] + i), load(x[row] + i), sum);
            pass = pass + sum;
        }
        total += sumOf(pass);
    }
    return total;
}

/// A dead unit's moments decay into the subnormal numbers and stay there, and arithmetic on those is very slow.
HWY_INLINE Vec flushed(Vec x) {
    return hn::IfThenZeroElse(hn::Abs(x) < splat(1e-32F), x);
}

inline void adam(const AdamTables& tables, const AdamStep& step) {
    const Vec gradientScale = splat(step.gradientScale);
    const Vec varianceScale = splat(step.varianceScale);
    const Vec stepSize = splat(step.stepSize);
    const Index cols = tables.value.cols;
    for (Index row = 0; row < tables.value.rows; ++row) {
        float* values = tables.value[row];
        float* gradients = tables.gradient[row];
        float* means = tables.mean[row];
        float* meanSquares = tables.meanSquare[row];
        for (Index i = 0; i < cols; i += kLanes) {
            const Vec g = load(gradients + i) * gradientScale;
            const Vec mean = flushed(hn::MulAdd(splat(1 - gfn::kAdamBeta1), g - load(means + i), load(means + i)));
            const Vec meanSquare =
                flushed(hn::MulAdd(splat(1 - gfn::kAdamBeta2) * g, g, splat(gfn::kAdamBeta2) * load(meanSquares + i)));
            const Vec denominator = hn::MulAdd(hn::Sqrt(meanSquare), varianceScale, splat(gfn::kAdamEpsilon));
            store(values + i, hn::NegMulAdd(stepSize, mean / denominator, load(values + i)));
            store(means + i, mean);
            store(meanSquares + i, meanSquare);
            store(gradients + i, splat(0));
        }
    }
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
