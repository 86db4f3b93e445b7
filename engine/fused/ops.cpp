#include "fused/ops.h"

#include <array>

#include "fused/parallel.h"
#include "fused/scope.h"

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

}  // namespace

void multiply(const char* name, const Product& product) {
    const Scope scope(name);
    // Loading the right factor costs about as much as three more rows.
    const double nanos = kNanosPerMultiplyAdd * entries(product.b) * static_cast<double>(product.c.rows + 3);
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

void transpose(Matrix from, Matrix to, bool accumulate) {
    const Scope scope("fused::transpose");
    parallelFor({0, from.rows}, kNanosPerCopy * entries(from), kMaxLanes,
                [&](Range rows) { kernels().transpose(from[rows], to.columns(rows), accumulate); });
}

void addColumnSums(Matrix x, float* sums) {
    const Scope scope("fused::bias_gradient");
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
