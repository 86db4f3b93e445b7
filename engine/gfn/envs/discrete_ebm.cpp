#include <ATen/ATen.h>

#include <cmath>

#include "gfn/discrete.h"

namespace gfnprof::gfn {
namespace {

/// A state is D spins, each −1 (unset), 0 or 1. Action d sets spin d to 0, and action D + d sets it to 1.
class DiscreteEbm : public DiscreteWorkload {
public:
    DiscreteEbm(const Values& config, at::Device device)
        : spins_(config[opt::ebmNdim]),
          moves_(at::cat({at::eye(spins_), 2 * at::eye(spins_ + 1, spins_)}).to(device)) {}

    Shape shape() const override { return {spins_, spins_ + 1}; }
    std::int64_t actionCount() const override { return (2 * spins_) + 1; }
    double stateCount() const override { return std::pow(3, spins_); }
    std::int64_t radix() const override { return 3; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const MlpSpec mlp{spins_, 0, blocks(2, {256})};
        std::vector<NetworkSpec> all{{"pf", {.forward = actionCount()}, mlp}, {"pb", {.backward = 2 * spins_}, mlp}};
        if (withLogF) all.push_back({"logf", {.flow = 1}, mlp});
        return all;
    }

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
    /// zᵀJz, with z = 2x − 1 and J all ones.
    at::Tensor logReward(const at::Tensor& states) const override { return (2 * states - 1).sum(1).square(); }

    double logZ() const override { return logMassByOnes().logsumexp(0).item<double>(); }

    Pictures pictures() const override;

private:
    at::Tensor logMassByOnes() const {
        return logBinomials(spins_) + (2 * at::arange(spins_ + 1, at::kDouble) - spins_).square();
    }

    std::int64_t spins_;
    at::Tensor moves_;
};

Pictures DiscreteEbm::pictures() const {
    return {{"histogram", "spins set to 1", "", wholeNumbers(spins_ + 1)},
            [](const at::Tensor& states) { return (states == 1).sum(1); },
            [this] { return toVector(logMassByOnes().softmax(0)); },
            {"cells", "spin", "", spins_},
            [this](const at::Tensor& /*states*/, const at::Tensor& actions) {
                return at::stack({actions.remainder(spins_), actions.floor_divide(spins_)}, 1);
            }};
}

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::DiscreteEbm>(const Values& config, at::Device device) {
    return std::make_unique<DiscreteEbm>(config, device);
}

}  // namespace gfnprof::gfn
