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

inline void addColumnSums(Matrix x, float* sums) {
    for (Index row = 0; row < x.rows; ++row) {
        for (Index i = 0; i < x.cols; i += kLanes) store(sums + i, load(sums + i) + load(x[row] + i));
    }
}

inline void addColumnProducts(Matrix x, Matrix y, float* sums) {
    for (Index row = 0; row < x.rows; ++row) {
        for (Index i = 0; i < x.cols; i += kLanes)
            store(sums + i, hn::MulAdd(load(x[row] + i), load(y[row] + i), load(sums + i)));
    }
}

inline double sumOfSquares(Matrix x) {
    double total = 0;
    for (Index row = 0; row < x.rows; ++row) total += dot(x[row], x[row], roundUp(x.cols, kLanes));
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
