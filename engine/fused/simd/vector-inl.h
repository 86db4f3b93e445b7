// Short names for the vector operations that all kernels use. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_VECTOR_INL_H
#undef GFNPROF_FUSED_VECTOR_INL_H
#else
#define GFNPROF_FUSED_VECTOR_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "fused/simd/kernels.h"

// Arrays of vectors become registers only if the loops over them are unrolled.
#define GFNPROF_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kTag;
inline constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(kTag));
using Vec = hn::Vec<decltype(kTag)>;
static_assert(kMaxLanes % kLanes == 0);

HWY_INLINE Vec splat(float value) {
    return hn::Set(kTag, value);
}
HWY_INLINE Vec load(const float* from) {
    return hn::LoadU(kTag, from);
}
HWY_INLINE void store(float* to, Vec value) {
    hn::StoreU(value, kTag, to);
}
HWY_INLINE float sumOf(Vec value) {
    return hn::GetLane(hn::SumOfLanes(kTag, value));
}

/// Bit i says whether lane i is other than zero. A NaN is.
HWY_INLINE std::uint64_t nonzeroLanes(Vec x) {
    std::array<std::uint8_t, 8> zeros{};
    hn::StoreMaskBits(kTag, x == splat(0), zeros.data());
    return ~(std::uint64_t{zeros[0]} | (std::uint64_t{zeros[1]} << 8U)) & ((std::uint64_t{1} << kLanes) - 1);
}

/// Keeps a NaN, as ATen's does, so that a diverged run fails in every mode.
HWY_INLINE Vec relu(Vec x) {
    return hn::IfThenZeroElse(x < splat(0), x);
}

/// eˣ for x ≤ 0. It stops short of the subnormal numbers, which are slow, and keeps a NaN.
HWY_INLINE Vec decay(Vec x) {
    return hn::IfThenElse(x == x, hn::Exp(kTag, hn::Max(x, splat(-60))), x);  // NOLINT(misc-redundant-expression)
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
