#pragma once

#include <ATen/ATen.h>

#include <cmath>

#include "gfn/discrete.h"

namespace gfnprof::gfn {

/// What the spin systems have in common. A state is D spins, each −1 (unset), 0 or 1. Action d sets spin d to 0, and
/// action D + d sets it to 1.
class SpinWorkload : public DiscreteWorkload {
public:
    SpinWorkload(std::int64_t spins, at::Device device)
        : spins_(spins), moves_(at::cat({at::eye(spins_), 2 * at::eye(spins_ + 1, spins_)}).to(device)) {}

    Shape shape() const override { return {.stateSize = spins_, .maxSteps = spins_ + 1, .maxParents = spins_}; }
    std::int64_t actionCount() const override { return (2 * spins_) + 1; }
    double stateCount() const override { return std::pow(3, spins_); }
    std::int64_t radix() const override { return 3; }

    at::Tensor initialStates(std::int64_t count) const override { return moves_.new_full({count, spins_}, -1); }
    at::Tensor forwardMask(const at::Tensor& states) const override {
        const at::Tensor unset = states < 0;
        return at::cat({unset, unset, unset.any(1, true).logical_not()}, 1);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override { return at::cat({states == 0, states == 1}, 1); }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states + moves_.index_select(0, actions);
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const override {
        return children - moves_.index_select(0, actions);
    }

protected:
    std::int64_t spins() const { return spins_; }

    /// A histogram of how many spins are 1, and each sample as its spins.
    Pictures picturesByOnes(std::function<std::vector<double>()> target) const {
        return {{"histogram", "spins set to 1", "", wholeNumbers(spins_ + 1)},
                [](const at::Tensor& states) { return (states == 1).sum(1); },
                std::move(target),
                {"cells", "spin", "", spins_},
                [this](const at::Tensor& /*states*/, const at::Tensor& actions) {
                    return at::stack({actions.remainder(spins_), actions.floor_divide(spins_)}, 1);
                }};
    }

private:
    std::int64_t spins_;
    at::Tensor moves_;
};

}  // namespace gfnprof::gfn
