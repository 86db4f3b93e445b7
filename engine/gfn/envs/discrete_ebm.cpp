#include "gfn/envs/spins.h"

namespace gfnprof::gfn {
namespace {

class DiscreteEbm : public SpinWorkload {
public:
    DiscreteEbm(const Values& config, at::Device device) : SpinWorkload(config[opt::ebmNdim], device) {}

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const MlpSpec mlp{spins(), 0, blocks(2, {256})};
        std::vector<NetworkSpec> all{{"pf", {.forward = actionCount()}, mlp}, {"pb", {.backward = 2 * spins()}, mlp}};
        if (withLogF) all.push_back({"logf", {.flow = 1}, mlp});
        return all;
    }

    /// zᵀJz, with z = 2x − 1 and J all ones.
    at::Tensor logReward(const at::Tensor& states) const override { return (2 * states - 1).sum(1).square(); }

    double logZ() const override { return logMassByOnes().logsumexp(0).item<double>(); }

    Pictures pictures() const override {
        return picturesByOnes([this] { return toVector(logMassByOnes().softmax(0)); });
    }

private:
    at::Tensor logMassByOnes() const {
        return logBinomials(spins()) + (2 * at::arange(spins() + 1, at::kDouble) - spins()).square();
    }
};

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::DiscreteEbm>(const Values& config, at::Device device) {
    return std::make_unique<DiscreteEbm>(config, device);
}

}  // namespace gfnprof::gfn
