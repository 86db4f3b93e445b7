#pragma once

// Between LibTorch's tensors and a file's arrays.

#include <ATen/core/Tensor.h>

#include "library/tensor_file.h"

namespace gfnprof::native {

TensorFile::Array toArray(const at::Tensor& tensor);
/// On the CPU.
at::Tensor toTensor(const TensorFile::Array& array);

}  // namespace gfnprof::native
