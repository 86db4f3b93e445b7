#include "fused/tensors.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "fused/ops.h"

namespace gfnprof::fused {
namespace {

/// The numbers of a parameter that go with one part of its weight.
Matrix partOf(const at::Tensor& parameter, const Weight& weight, Index part) {
    const Index count = weight.value.rows;
    const Index width = weight.partWidth;
    TORCH_CHECK(parameter.is_contiguous() && parameter.numel() == weight.parts * count * width, weight.name,
                " has another shape");
    auto* data = parameter.data_ptr<float>();
    if (weight.transposed) return {data + (part * width * count), width, count, count};
    return {data + (part * width), count, width, weight.parts * width};
}

void convert(const Weight& weight, Matrix from, Matrix to) {
    if (weight.transposed) {
        transpose(from, to);
    } else {
        copyRows(from, to);
    }
}

}  // namespace

Matrix matrixOf(const at::Tensor& tensor) {
    if (!tensor.defined()) return {};
    TORCH_CHECK(tensor.dim() == 2 && tensor.is_contiguous() && tensor.is_cpu());
    return {tensor.data_ptr<float>(), tensor.size(0), tensor.size(1), tensor.size(1)};
}

void copyRows(Matrix from, Matrix to) {
    for (Index row = 0; row < from.rows; ++row) std::copy_n(from[row], from.cols, to[row]);
}

at::Tensor toTensor(Matrix matrix) {
    at::Tensor tensor = at::empty({matrix.rows, matrix.cols});
    copyRows(matrix, matrixOf(tensor));
    return tensor;
}

void loadTable(const Weight& weight, const at::Tensor& from, Matrix table) {
    for (Index part = 0; part < weight.parts; ++part)
        convert(weight, partOf(from, weight, part), weight.part(table, part));
}

void loadWeights(const gfn::Parameters& parameters, Weights& weights) {
    for (Weight& weight : weights) {
        loadTable(weight, parameters.named(weight.name), weight.value);
        ++weight.version;
    }
}

void storeTable(const Weight& weight, Matrix table, const at::Tensor& out) {
    for (Index part = 0; part < weight.parts; ++part)
        convert(weight, weight.part(table, part), partOf(out, weight, part));
}

}  // namespace gfnprof::fused
