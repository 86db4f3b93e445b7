#pragma once

#include "gfn/eager_trainer.h"

namespace gfnprof::fused {

/// The model's loss and its gradient as one autograd node, on the CPU.
gfn::LossFunction fusedLoss(const gfn::Model& model);

}  // namespace gfnprof::fused
