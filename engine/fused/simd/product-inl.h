// Matrix products. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_PRODUCT_INL_H
#undef GFNPROF_FUSED_PRODUCT_INL_H
#else
#define GFNPROF_FUSED_PRODUCT_INL_H
#endif

#include <array>

#include "fused/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gfnprof::fused::HWY_NAMESPACE {

// A tile of the result stays in registers: 6×2 vectors of 16 registers, or 6×4 of 32.
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = kLanes >= 16 ? 4 : 2;

/// A block of a product. Entry (i, k) of the left factor is a[i·rowStep + k·depthStep].
struct Panel {
    const float* a;
    Index rowStep;
    Index depthStep;
    Matrix b;
    Matrix c;
    Matrix start;  ///< What the sums start from, if not zero.
    bool relu;
};

/// Bit k says whether a row of the left factor is nonzero at depth k.
using Mask = std::uint64_t;
inline constexpr Index kMaskBits = 64;
inline constexpr Index kMaxPanelDepth = 256;
/// The depths of a panel at which any row of a tile is nonzero.
using LiveDepths = std::array<Mask, kMaxPanelDepth / kMaskBits>;

template <int Rows, int Vectors>
HWY_INLINE void addTerms(Vec (&sums)[Rows][Vectors], const float* a, Index rowStep, const float* b) {
    GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
        const Vec left = splat(a[i * rowStep]);
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] =
            hn::MulAdd(left, load(b + (v * kLanes)), sums[i][v]);
    }
}

/// Takes all depths if `live` is null. Otherwise the left factor must not be transposed.
template <int Rows, int Vectors>
HWY_NOINLINE void multiplyTile(const Panel& panel, Index row, Index col, const LiveDepths* live) {
    Vec sums[Rows][Vectors];
    GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) {
            sums[i][v] = panel.start ? load(panel.start[row + i] + col + (v * kLanes)) : splat(0);
        }
    }
    const float* a = panel.a + (row * panel.rowStep);
    const float* b = panel.b.data + col;
    const Index rowStep = panel.rowStep;
    const Index depthStep = panel.depthStep;
    const Index stride = panel.b.stride;
    if (live == nullptr) {
        for (Index k = panel.b.rows; k > 0; --k, a += depthStep, b += stride) addTerms(sums, a, rowStep, b);
    } else {
        for (Index first = 0; const Mask word : *live) {
            for (Mask left = word; left != 0; left &= left - 1) {
                const Index k = first + __builtin_ctzll(left);
                addTerms(sums, a + k, rowStep, b + (k * stride));
            }
            first += kMaskBits;
        }
    }
    const Matrix c = panel.c;
    const bool rectifies = panel.relu;
    GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
        GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) {
            store(c[row + i] + col + (v * kLanes), rectifies ? relu(sums[i][v]) : sums[i][v]);
        }
    }
}

/// One tile, of any number of rows up to `Rows`.
template <int Rows, int Vectors>
HWY_INLINE void multiplyRows(const Panel& panel, Range rows, Index col, const LiveDepths* live) {
    if constexpr (Rows > 1) {
        if (rows.size() < Rows) {
            multiplyRows<Rows - 1, Vectors>(panel, rows, col, live);
            return;
        }
    }
    multiplyTile<Rows, Vectors>(panel, rows.begin, col, live);
}

/// The rows are shared evenly between the tiles, since a tile of one or two rows has too few sums to hide the latency
/// of adding to them.
struct Tiles {
    explicit Tiles(Index rows)
        : count((rows + kTileRows - 1) / kTileRows), shortRows(rows / count), tallTiles(rows % count) {}

    Range operator[](Index tile) const {
        const Index first = (tile * shortRows) + std::min(tile, tallTiles);
        return {first, first + shortRows + (tile < tallTiles ? 1 : 0)};
    }

    Index count;
    Index shortRows;
    Index tallTiles;
};

/// All columns from `col` on, in strips as wide as still fit.
template <int Rows, int Vectors>
void multiplyStrips(const Panel& panel, const LiveDepths* live, Index col = 0) {
    const Tiles tiles(panel.c.rows);
    for (; col + (Vectors * kLanes) <= roundUp(panel.c.cols, kLanes); col += Vectors * kLanes) {
        for (Index tile = 0; tile < tiles.count; ++tile)
            multiplyRows<Rows, Vectors>(panel, tiles[tile], col, live != nullptr ? live + tile : nullptr);
    }
    if constexpr (Vectors > 1) multiplyStrips<Rows, Vectors / 2>(panel, live, col);
}

/// `live` has an entry for each tile, or is null.
inline void multiplyTiles(const Panel& panel, const LiveDepths* live) {
    if (panel.c.rows == 1) {
        multiplyStrips<1, 8>(panel, live);
    } else if (panel.c.rows == 2) {
        multiplyStrips<2, 4>(panel, live);
    } else {
        multiplyStrips<kTileRows, kTileVectors>(panel, live);
    }
}

/// Returns the number of multiply-adds.
inline Index multiplyPanel(const Panel& panel) {
    multiplyTiles(panel, nullptr);
    return panel.c.rows * panel.c.cols * panel.b.rows;
}

/// Returns the sum of what `multiplyBlock` returns.
inline Index inBlocks(const Product& product, Index blockRows, Index blockDepth, Index (*multiplyBlock)(const Panel&)) {
    const Index rowStep = product.transposeA ? 1 : product.a.stride;
    const Index depthStep = product.transposeA ? product.a.stride : 1;
    const Matrix bias{const_cast<float*>(product.bias)};
    Index multiplyAdds = 0;
    for (Index row = 0; row < product.c.rows; row += blockRows) {
        const Matrix c = product.c[Range{row, std::min(row + blockRows, product.c.rows)}];
        for (Index k = 0; k < product.depth(); k += blockDepth) {
            const Range depth{k, std::min(k + blockDepth, product.depth())};
            multiplyAdds += multiplyBlock({product.a.data + (row * rowStep) + (k * depthStep), rowStep, depthStep,
                                           product.b[depth], c, product.accumulate || k > 0 ? c : bias,
                                           product.relu && depth.end == product.depth()});
        }
    }
    return multiplyAdds;
}

/// `Rows` × `Outputs` dot products at once, so that their sums hide each other's latency.
template <int Rows, int Outputs>
HWY_INLINE void dotTile(Matrix a, Matrix b, const float* bias, Matrix c, Index row) {
    Vec sums[Rows][Outputs];
    GFNPROF_UNROLL for (int i = 0; i < Rows * Outputs; ++i) sums[i / Outputs][i % Outputs] = splat(0);
    for (Index k = 0; k < a.cols; k += kLanes) {
        GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
            GFNPROF_UNROLL for (int j = 0; j < Outputs; ++j) sums[i][j] =
                hn::MulAdd(load(a[row + i] + k), load(b[j] + k), sums[i][j]);
        }
    }
    GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
        GFNPROF_UNROLL for (int j = 0; j < Outputs; ++j) c[row + i][j] = sumOf(sums[i][j]) + bias[j];
    }
}

template <int Outputs = kMaxNarrowOutputs>
void multiplyNarrow(Matrix a, Matrix b, const float* bias, Matrix c) {
    if constexpr (Outputs > 1) {
        if (b.rows < Outputs) {
            multiplyNarrow<Outputs - 1>(a, b, bias, c);
            return;
        }
    }
    constexpr int kRows = Outputs == 1 ? 4 : 2;
    Index row = 0;
    for (; row + kRows <= a.rows; row += kRows) dotTile<kRows, Outputs>(a, b, bias, c, row);
    for (; row < a.rows; ++row) dotTile<1, Outputs>(a, b, bias, c, row);
}

// Highway has no shuffle across 128-bit blocks that works at every width, so this uses the compiler's own vectors.
using Eight = float __attribute__((vector_size(32), aligned(4), may_alias));

HWY_INLINE void transposeEight(const float* from, Index fromStride, float* to, Index toStride) {
    Eight rows[8];
    Eight mixed[8];
    GFNPROF_UNROLL for (Index i = 0; i < 8; ++i) rows[i] = *reinterpret_cast<const Eight*>(from + (i * fromStride));
    GFNPROF_UNROLL for (int i = 0; i < 8; i += 2) {
        mixed[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        mixed[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    GFNPROF_UNROLL for (int i = 0; i < 8; i += 2) {
        const int first = (i / 4 * 4) + (i % 4 / 2);
        rows[i] = __builtin_shufflevector(mixed[first], mixed[first + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        rows[i + 1] = __builtin_shufflevector(mixed[first], mixed[first + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    GFNPROF_UNROLL for (int i = 0; i < 4; ++i) {
        mixed[i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        mixed[i + 4] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
    GFNPROF_UNROLL for (Index i = 0; i < 8; ++i) * reinterpret_cast<Eight*>(to + (i * toStride)) = mixed[i];
}

inline void transpose(Matrix from, Matrix to) {
    const Index wholeRows = from.rows / 8 * 8;
    const Index wholeCols = from.cols / 8 * 8;
    for (Index row = 0; row < wholeRows; row += 8) {
        for (Index col = 0; col < wholeCols; col += 8)
            transposeEight(from[row] + col, from.stride, to[col] + row, to.stride);
    }
    for (Index row = 0; row < from.rows; ++row) {
        for (Index col = row < wholeRows ? wholeCols : 0; col < from.cols; ++col) {
            to[col][row] = from[row][col];
        }
    }
}

}  // namespace gfnprof::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
