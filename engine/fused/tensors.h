#pragma once

// Between LibTorch's tensors and the kit's tables. The tensors are float32 on the CPU.

#include "fused/weights.h"
#include "gfn/parameters.h"

namespace gfnprof::fused {

/// A view of a contiguous two-dimensional tensor, or an empty matrix for an undefined one. Its rows have no padding.
Matrix matrixOf(const at::Tensor& tensor);
void copyRows(Matrix from, Matrix to);
at::Tensor toTensor(Matrix matrix);

/// Copies the model's parameters into the weights.
void loadWeights(const gfn::Parameters& parameters, Weights& weights);
/// Reads a tensor shaped like a weight's parameter into a table shaped like its value.
void loadTable(const Weight& weight, const at::Tensor& from, Matrix table);
/// Writes a weight's value or gradient into a tensor shaped like its parameter.
void storeTable(const Weight& weight, Matrix table, const at::Tensor& out);

}  // namespace gfnprof::fused
