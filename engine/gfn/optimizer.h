#pragma once

#include <vector>

#include "gfn/parameters.h"
#include "gfn/trainer.h"

namespace gfnprof::gfn {

/// `clip_grad_norm_` and `Adam(fused=True)` in ATen's operators. As there, a parameter without a gradient is left
/// alone. Nothing is read back from the device.
class Optimizer {
public:
    Optimizer(const Parameters& parameters, const Objective& objective);

    void zeroGradients();
    /// Returns the factor that the gradients were multiplied by, which is undefined if clipping is off.
    at::Tensor clipGradients();
    void step();
    /// Goes back to the state before the first step, in place.
    void forget();
    /// With the parameters.
    TrainingState state() const;
    /// In place, as a captured graph needs it.
    void restore(const TrainingState& from) const;

private:
    struct State {
        Parameter parameter;
        at::Tensor mean;
        at::Tensor meanSquare;
        at::Tensor steps;
    };

    Objective objective_;
    std::vector<State> states_;
};

}  // namespace gfnprof::gfn
