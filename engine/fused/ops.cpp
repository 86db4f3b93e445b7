#include "fused/ops.h"

#include <array>

#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

// Rough costs, which only decide whether to use more than one thread.
constexpr double kNanosPerMultiplyAdd = 0.03;
constexpr double kNanosPerCopy = 0.2;
constexpr double kNanosPerExponential = 1;

double entries(Matrix matrix) {
    return static_cast<double>(matrix.rows * matrix.cols);
}

double& flopCount() {
    thread_local double count = 0;
    return count;
}

constexpr Index kRowsPerPartialSum = 128;
constexpr Index kMaxPartialSums = 16;
constexpr Index kMaxPartialEntries = 8192;

bool isSummedInParts(Index rows, Matrix total) {
    return rows >= 4 * kRowsPerPartialSum && total.rows * roundUp(total.cols, kMaxLanes) <= kMaxPartialEntries;
}

/// Adds to a small `total` a sum over many rows, of which `sumOver(rows, into)` gives a part. Each thread then reads
/// only the rows that it made itself, which are in its own cache.
template <typename SumOver>
void addInParts(Index rows, double nanos, Matrix total, const SumOver& sumOver) {
    thread_local const Buffer<float> storage(kMaxPartialSums * kMaxPartialEntries);
    const Index parts = std::min(kMaxPartialSums, rows / kRowsPerPartialSum / 2 * 2);
    const Index stride = roundUp(total.cols, kMaxLanes);
    const auto partial = [&, start = storage.data()](Index part) {
        return Matrix{start + (part * total.rows * stride), total.rows, total.cols, stride};
    };
    forEach({0, parts}, nanos / static_cast<double>(parts),
            [&](Index part) { sumOver(Range{rows * part / parts, rows * (part + 1) / parts}, partial(part)); });
    forEach({0, total.rows}, kNanosPerCopy * static_cast<double>(parts * stride), [&](Index row) {
        kernels().addColumnSums({partial(0)[row], parts, total.cols, total.rows * stride}, total[row]);
    });
}

}  // namespace

void multiply(const char* name, const Product& product) {
    const Scope scope(name, {product.c.rows, product.depth(), product.c.cols});
    // Loading the right factor costs about as much as three more rows.
    const double nanos = kNanosPerMultiplyAdd * entries(product.b) * static_cast<double>(product.c.rows + 3);
    const bool isPlainSum = product.transposeA && product.bias == nullptr && !product.relu;
    if (isPlainSum && isSummedInParts(product.depth(), product.c)) {
        if (!product.accumulate) product.c.zero();
        addInParts(product.depth(), nanos, product.c, [&](Range rows, Matrix into) {
            const Product part{product.a[rows], product.b[rows], into, true, false, nullptr, false, product.sparseA};
            flopCount() += 2 * static_cast<double>(kernels().multiply(part));
        });
        return;
    }
    // With few rows, threads take columns, so that each keeps its own share of the weights in its cache.
    if (product.c.rows < product.c.cols / 2) {
        parallelFor({0, product.c.cols}, nanos, 4 * kMaxLanes, [&](Range cols) {
            Product part = product;
            part.b = product.b.columns(cols);
            part.c = product.c.columns(cols);
            if (product.bias != nullptr) part.bias += cols.begin;
            flopCount() += 2 * static_cast<double>(kernels().multiply(part));
        });
        return;
    }
    parallelFor({0, product.c.rows}, nanos, 1, [&](Range rows) {
        Product part = product;
        part.a = product.transposeA ? product.a.columns(rows) : product.a[rows];
        part.c = product.c[rows];
        flopCount() += 2 * static_cast<double>(kernels().multiply(part));
    });
}

void transpose(Matrix from, Matrix to) {
    const Scope scope("fused::transpose");
    parallelFor({0, from.rows}, kNanosPerCopy * entries(from), kMaxLanes,
                [&](Range rows) { kernels().transpose(from[rows], to.columns(rows)); });
}

void multiplyNarrow(const char* name, Matrix a, Matrix b, const float* bias, Matrix c) {
    const Scope scope(name, {a.rows, a.cols, b.rows});
    flopCount() += 2 * entries(a) * static_cast<double>(b.rows);
    parallelFor({0, a.rows}, kNanosPerCopy * entries(a), 1,
                [&](Range rows) { kernels().multiplyNarrow(a[rows], b, bias, c[rows]); });
}

void addToColumns(Matrix from, Matrix to, const std::int32_t* columns) {
    const Scope scope("fused::transpose");
    parallelFor({0, to.rows}, 2 * kNanosPerCopy * entries(from), kMaxLanes, [&](Range rows) {
        // A few rows at a time stay in the first cache.
        for (Index first = rows.begin; first < rows.end; first += kMaxLanes) {
            const Index last = std::min(rows.end, first + kMaxLanes);
            for (Index i = 0; i < from.rows; ++i) {
                const Index column = columns != nullptr ? columns[i] : i;
                for (Index row = first; row < last; ++row) to[row][column] += from[i][row];
            }
        }
    });
}

void addColumnSums(Matrix x, float* sums) {
    const Scope scope("fused::bias_gradient");
    if (const Matrix total{sums, 1, x.cols}; isSummedInParts(x.rows, total)) {
        addInParts(x.rows, kNanosPerCopy * entries(x), total, [&](Range rows, Matrix into) {
            std::fill_n(into.data, into.stride, 0.0F);
            kernels().addColumnSums(x[rows], into.data);
        });
        return;
    }
    parallelFor({0, x.cols}, kNanosPerCopy * entries(x), kMaxLanes,
                [&](Range cols) { kernels().addColumnSums(x.columns(cols), sums + cols.begin); });
}

void activate(gfn::Activation activation, Matrix x, Matrix slope) {
    if (activation == gfn::Activation::None) return;
    constexpr std::array names{"", "fused::relu", "fused::elu", "fused::gelu"};
    const Scope scope(names.at(static_cast<std::size_t>(activation)));
    parallelFor({0, x.rows}, (activation == gfn::Activation::Relu ? kNanosPerCopy : kNanosPerExponential) * entries(x),
                1, [&](Range rows) { kernels().activate(activation, x[rows], slope[rows]); });
}

void activateBackward(gfn::Activation activation, Matrix output, Matrix slope, Matrix gradient) {
    if (activation == gfn::Activation::None) return;
    constexpr std::array names{"", "fused::relu_backward", "fused::elu_backward", "fused::gelu_backward"};
    const Scope scope(names.at(static_cast<std::size_t>(activation)));
    parallelFor({0, gradient.rows}, kNanosPerCopy * entries(gradient), 1,
                [&](Range rows) { kernels().activateBackward(activation, output[rows], slope[rows], gradient[rows]); });
}

double productFlops() {
    return flopCount();
}

}  // namespace gfnprof::fused
