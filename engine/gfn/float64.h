#pragma once

#include "gfn/model.h"
#include "gfn/trainer.h"

namespace gfnprof::gfn {

struct LossAndGradients {
    double loss = 0;
    Gradients gradients;
};

/// Computes eager's loss and gradients in double precision on the CPU, for a model's weights and the B×T actions of one
/// of its iterations. States and the rewards of discrete states keep their float32 values.
LossAndGradients inFloat64(const Model& model, std::int64_t iteration, const at::Tensor& actions);

}  // namespace gfnprof::gfn
