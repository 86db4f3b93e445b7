#include "native/arrays.h"

#include <ATen/ATen.h>

namespace gfnprof::native {

TensorFile::Array toArray(const at::Tensor& tensor) {
    const at::Tensor flat = tensor.to(at::kCPU, at::kFloat).contiguous();
    return {flat.sizes().vec(), {flat.const_data_ptr<float>(), flat.const_data_ptr<float>() + flat.numel()}};
}

at::Tensor toTensor(const TensorFile::Array& array) {
    return at::tensor(array.values).view(array.shape);
}

}  // namespace gfnprof::native
