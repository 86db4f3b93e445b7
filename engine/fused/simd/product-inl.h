// Matrix products. Included once per instruction set, by kernels.cpp.
#if defined(GFNPROF_FUSED_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GFNPROF_FUSED_PRODUCT_INL_H
#undef GFNPROF_FUSED_PRODUCT_INL_H
#else
#define GFNPROF_FUSED_PRODUCT_INL_H
#endif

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

template <int Rows, int Vectors>
HWY_NOINLINE void multiplyTile(const Panel& panel, Index row, Index col) {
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
    for (Index k = panel.b.rows; k > 0; --k, a += depthStep, b += stride) {
        GFNPROF_UNROLL for (int i = 0; i < Rows; ++i) {
            const Vec left = splat(a[i * rowStep]);
            GFNPROF_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] =
                hn::MulAdd(left, load(b + (v * kLanes)), sums[i][v]);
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

/// One tile of `rows` rows, for any number up to `Rows`.
template <int Rows, int Vectors>
HWY_INLINE void multiplyRows(const Panel& panel, Index row, Index rows, Index col) {
    if constexpr (Rows > 1) {
        if (rows < Rows) {
            multiplyRows<Rows - 1, Vectors>(panel, row, rows, col);
            return;
        }
    }
    multiplyTile<Rows, Vectors>(panel, row, col);
}

/// All columns from `col` on, in strips as wide as still fit. The rows are shared evenly between the tiles, since a
/// tile of one or two rows has too few sums to hide the latency of adding to them.
template <int Rows, int Vectors>
void multiplyStrips(const Panel& panel, Index col = 0) {
    const Index tiles = (panel.c.rows + Rows - 1) / Rows;
    const Index shortRows = panel.c.rows / tiles;
    const Index tallTiles = panel.c.rows % tiles;
    for (; col + (Vectors * kLanes) <= roundUp(panel.c.cols, kLanes); col += Vectors * kLanes) {
        for (Index tile = 0, row = 0; tile < tiles; ++tile) {
            const Index rows = shortRows + (tile < tallTiles ? 1 : 0);
            multiplyRows<Rows, Vectors>(panel, row, rows, col);
            row += rows;
        }
    }
    if constexpr (Vectors > 1) multiplyStrips<Rows, Vectors / 2>(panel, col);
}

/// Returns the number of multiply-adds.
inline Index multiplyPanel(const Panel& panel) {
    if (panel.c.rows == 1) {
        multiplyStrips<1, 8>(panel);
    } else if (panel.c.rows == 2) {
        multiplyStrips<2, 4>(panel);
    } else {
        multiplyStrips<kTileRows, kTileVectors>(panel);
    }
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
