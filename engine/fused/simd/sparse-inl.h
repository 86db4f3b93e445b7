// Matrix products that skip the zeros of the left factor, which a ReLU makes most of. The other terms are added in the
// same order as in the dense product, so the result is the same. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_SPARSE_INL_H
#undef GFNPROF_FUSED_SPARSE_INL_H
#else
#define GFNPROF_FUSED_SPARSE_INL_H
#endif

#include <array>
#include <functional>
#include <numeric>

#include "fused/simd/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

inline constexpr Index kSparseRows = 256;
inline constexpr Index kPanelRows = Index{22} * kTileRows;
/// With fewer terms in a sum, looking for its zeros costs more than it saves.
inline constexpr Index kMinSparseDepth = 16;
/// The strip of `b` must fit the first cache. Sharing eight or more vectors evenly gives no strip below the minimum.
inline constexpr int kMaxSparseVectors = kLanes >= 16 ? 8 : 13;
inline constexpr int kMinSparseVectors = (kMaxSparseVectors + 1) / 2;

/// A term costs a load as well as a multiply-add, so above this share of the terms that tiles would take, tiles are
/// faster.
inline constexpr double kMaxDensity = 0.65;

inline void maskRows(const Panel& panel, Mask* masks) {
    for (Index row = 0; row < panel.c.rows; ++row) {
        const float* a = panel.a + (row * panel.rowStep);
        Mask mask = 0;
        Index k = 0;
        for (; k + kLanes <= panel.b.rows; k += kLanes) mask |= nonzeroLanes(load(a + k)) << k;
        for (; k < panel.b.rows; ++k) mask |= static_cast<Mask>(a[k] != 0) << k;
        masks[row] = mask;
    }
}

/// For a transposed left factor, whose rows are neighbours in memory.
inline void maskColumns(const Panel& panel, Mask* masks) {
    std::fill_n(masks, panel.c.rows, Mask{0});
    std::array<std::uint32_t, kSparseRows> storage;
    std::uint32_t* half = storage.data();
    for (Index first = 0; first < panel.b.rows; first += 32) {
        const Index rows = panel.c.rows;
        std::fill_n(half, rows, 0U);
        for (Index k = first; k < std::min(first + 32, panel.b.rows); ++k) {
            const float* a = panel.a + (k * panel.depthStep);
            const std::uint32_t bit = 1U << (k - first);
#pragma omp simd
            for (Index row = 0; row < rows; ++row) half[row] |= a[row] != 0 ? bit : 0;
        }
        for (Index row = 0; row < rows; ++row) masks[row] |= Mask{half[row]} << first;
    }
}

/// One row at a time, while the strip of `b` stays in the first cache.
template <int Vectors>
HWY_NOINLINE void multiplySparseStrip(const Panel panel, const Mask* masks, Index col) {
    const bool onlyAdds = panel.start.data == panel.c.data && !panel.relu;
    for (Index row = 0; row < panel.c.rows; ++row) {
        if (masks[row] == 0 && onlyAdds) continue;
        Vec sums[Vectors];
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) {
            sums[v] = panel.start ? load(panel.start[row] + col + (v * kLanes)) : splat(0);
        }
        const float* a = panel.a + (row * panel.rowStep);
        for (Mask left = masks[row]; left != 0; left &= left - 1) {
            const Index k = __builtin_ctzll(left);
            const Vec factor = splat(a[k * panel.depthStep]);
            const float* b = panel.b[k] + col;
            GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] =
                hn::MulAdd(factor, load(b + (v * kLanes)), sums[v]);
        }
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) {
            store(panel.c[row] + col + (v * kLanes), panel.relu ? relu(sums[v]) : sums[v]);
        }
    }
}

/// One strip of `vectors` vectors, for any number up to `Vectors`.
template <int Vectors>
HWY_INLINE void multiplySparseStripOf(Index vectors, const Panel& panel, const Mask* masks, Index col) {
    if constexpr (Vectors > kMinSparseVectors) {
        if (vectors < Vectors) {
            multiplySparseStripOf<Vectors - 1>(vectors, panel, masks, col);
            return;
        }
    }
    multiplySparseStrip<Vectors>(panel, masks, col);
}

/// The columns are shared evenly between the strips, since a narrow one takes as long as one of eight vectors.
inline void multiplySparseStrips(const Panel& panel, const Mask* masks) {
    const Index vectors = roundUp(panel.c.cols, kLanes) / kLanes;
    const Index strips = (vectors + kMaxSparseVectors - 1) / kMaxSparseVectors;
    for (Index strip = 0; strip < strips; ++strip) {
        const Index first = vectors * strip / strips;
        multiplySparseStripOf<kMaxSparseVectors>((vectors * (strip + 1) / strips) - first, panel, masks,
                                                 first * kLanes);
    }
}

inline Index countTerms(const Mask* masks, Index rows) {
    Index terms = 0;
    for (Index row = 0; row < rows; ++row) terms += __builtin_popcountll(masks[row]);
    return terms;
}

/// Eight sums are needed to hide the latency of adding to them.
inline bool paysRowByRow(const Panel& panel, Index terms, Index termsInTiles) {
    return panel.c.cols >= 8 * kLanes && static_cast<double>(terms) <= kMaxDensity * static_cast<double>(termsInTiles);
}

inline Index multiplyTransposedPanel(const Panel& panel) {
    std::array<Mask, kSparseRows> masks;
    maskColumns(panel, masks.data());
    const Index terms = countTerms(masks.data(), panel.c.rows);
    if (!paysRowByRow(panel, terms, panel.c.rows * panel.b.rows)) return multiplyPanel(panel);
    multiplySparseStrips(panel, masks.data());
    return terms * panel.c.cols;
}

/// The part of a panel that word `word` of its masks is about.
inline Panel sliceOf(const Panel& panel, Index word) {
    const Range depth{word * kMaskBits, std::min((word + 1) * kMaskBits, panel.b.rows)};
    return {panel.a + depth.begin,
            panel.rowStep,
            1,
            panel.b[depth],
            panel.c,
            word > 0 ? panel.c : panel.start,
            panel.relu && depth.end == panel.b.rows};
}

/// Neighbouring states mostly have their zeros in the same places. Tiles then skip nearly as much as single rows would.
inline Index multiplySparsePanel(const Panel& panel) {
    std::array<Mask, kPanelRows * kMaxPanelDepth / kMaskBits> masks;
    std::array<LiveDepths, kPanelRows / kTileRows> storage;
    LiveDepths* live = storage.data();
    const Tiles tiles(panel.c.rows);
    std::fill_n(live, tiles.count, LiveDepths{});
    const Index words = roundUp(panel.b.rows, kMaskBits) / kMaskBits;
    Index terms = 0;
    Index termsInTiles = 0;
    for (Index word = 0; word < words; ++word) {
        Mask* ofWord = masks.data() + (word * kPanelRows);
        maskRows(sliceOf(panel, word), ofWord);
        terms += countTerms(ofWord, panel.c.rows);
        for (Index tile = 0; tile < tiles.count; ++tile) {
            const Mask any = std::reduce(ofWord + tiles[tile].begin, ofWord + tiles[tile].end, Mask{0}, std::bit_or());
            live[tile].at(static_cast<std::size_t>(word)) = any;
            termsInTiles += __builtin_popcountll(any) * tiles[tile].size();
        }
    }
    if (!paysRowByRow(panel, terms, termsInTiles)) {
        multiplyTiles(panel, live);
        return termsInTiles * panel.c.cols;
    }
    for (Index word = 0; word < words; ++word)
        multiplySparseStrips(sliceOf(panel, word), masks.data() + (word * kPanelRows));
    return terms * panel.c.cols;
}

inline Index multiply(const Product& product) {
    if (product.sparseA && !product.transposeA && product.c.cols >= 4 * kLanes && product.depth() >= kMinSparseDepth)
        return inBlocks(product, kPanelRows, kMaxPanelDepth, multiplySparsePanel);
    if (product.sparseA && product.transposeA && product.c.cols >= 8 * kLanes)
        return inBlocks(product, kSparseRows, kMaskBits, multiplyTransposedPanel);
    // A strip of `b` stays in the first cache, and a block of `a` in the second.
    return product.transposeA ? inBlocks(product, 258, 128, multiplyPanel)
                              : inBlocks(product, kPanelRows, kMaxPanelDepth, multiplyPanel);
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
