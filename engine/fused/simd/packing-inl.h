// Moving a choice of columns together and apart again. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_PACKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_PACKING_INL_H
#undef GFNPROF_FUSED_PACKING_INL_H
#else
#define GFNPROF_FUSED_PACKING_INL_H
#endif

#include <algorithm>

#include "fused/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

inline Index chooseNonzeroColumns(Matrix x, const ColumnChoice& choice) {
    const Index cols = roundUp(x.cols, kLanes);
    std::fill_n(choice.chosen, cols, 0.0F);
    for (Index row = 0; row < x.rows; ++row) {
        for (Index i = 0; i < cols; i += kLanes)
            store(choice.chosen + i, hn::IfThenElse(load(x[row] + i) == splat(0), load(choice.chosen + i), splat(1)));
    }
    std::int32_t count = 0;
    for (Index first = 0; first < cols; first += kLanes) {
        const std::int32_t start = choice.starts[first] = count;
        for (std::int32_t lane = 0; lane < kLanes; ++lane) {
            choice.packingLanes[first + (count - start)] = lane;
            choice.unpackingLanes[first + lane] = count - start;
            if (choice.chosen[first + lane] != 0) choice.columns[count++] = static_cast<std::int32_t>(first) + lane;
        }
    }
    return count;
}

inline void packRow(const float* from, Index cols, const ColumnChoice& choice, float* to, Index count) {
    for (Index i = 0; i < cols; i += kLanes) {
        store(to + choice.starts[i],
              hn::TableLookupLanes(load(from + i), hn::SetTableIndices(kTag, choice.packingLanes + i)));
    }
    for (Index i = 0; i < kMaxLanes; i += kLanes) store(to + count + i, splat(0));
}

inline void unpackRow(const float* from, const ColumnChoice& choice, float* to, Index cols, bool accumulate) {
    for (Index i = 0; i < cols; i += kLanes) {
        const Vec spread =
            hn::TableLookupLanes(load(from + choice.starts[i]), hn::SetTableIndices(kTag, choice.unpackingLanes + i));
        const Vec value = hn::IfThenZeroElse(load(choice.chosen + i) == splat(0), spread);
        store(to + i, accumulate ? load(to + i) + value : value);
    }
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
