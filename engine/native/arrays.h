#pragma once

// Between LibTorch's tensors and a file's arrays.

#include <ATen/ATen.h>

#include "library/tensor_file.h"

namespace gfnprof::native {

inline TensorFile::Array toArray(const at::Tensor& tensor) {
    const at::Tensor flat = tensor.to(at::kCPU, at::kFloat).contiguous();
    return {flat.sizes().vec(), {flat.const_data_ptr<float>(), flat.const_data_ptr<float>() + flat.numel()}};
}

inline at::Tensor toTensor(const TensorFile::Array& array) {
    return at::tensor(array.values).view(array.shape);
}

}  // namespace gfnprof::native
