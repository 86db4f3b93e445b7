#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>

#include "gfn/envs/diffusion_targets.h"
#include "gfn/gaussian.h"

namespace gfnprof::gfn {
namespace {

/// A state is (y, t) with t = kΔ and Δ = 1/K. As in the reference, there are K − 1 moves.
class Diffusion : public GaussianWorkload {
public:
    Diffusion(const Values& config, at::Device device)
        : GaussianWorkload(config[opt::diffusionDim], config[opt::diffusionNumSteps] - 1,
                           config[opt::diffusionNumSteps], device),
          config_(config),
          delta_(1 / static_cast<double>(moves() + 1)),
          deviation_(at::full({1}, config[opt::diffusionSigma] * std::sqrt(delta_), at::device(device))),
          target_(makeTarget(config, device)) {}

    Shape shape() const override { return {dim() + 1, moves() + 1, config_[opt::diffusionKeepLogprobs]}; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const DriftSpec drift{dim(),
                              config_[opt::diffusionHarmonicsDim],
                              config_[opt::diffusionTEmbDim],
                              config_[opt::diffusionHiddenDim],
                              config_[opt::diffusionJointLayers],
                              config_[opt::diffusionZeroInit]};
        std::vector<NetworkSpec> all{{"pf", {.forward = dim()}, drift}};
        if (withLogF) {
            const auto trunk = blocks(config_[opt::diffusionLogfNHidden], {config_[opt::diffusionLogfHiddenDim]});
            all.push_back({"logf", {.flow = 1}, MlpSpec{dim() + 1, 0, trunk}});
        }
        return all;
    }

    Gaussian forwardPolicy(const at::Tensor& /*states*/, const at::Tensor& output) const override {
        return {delta_ * output, deviation_};
    }
    /// The Brownian bridge: given y after k moves, the last one has mean y/k and variance σ²Δ·(k − 1)/k.
    Gaussian backwardPolicy(const at::Tensor& children, const at::Tensor& /*output*/) const override {
        const at::Tensor k = movesMade(children).clamp_min(2);
        return {position(children) / k, deviation_ * ((k - 1) / k).sqrt()};
    }
    at::Tensor logReward(const at::Tensor& states) const override { return target_->logReward(position(states)); }

    double logZ() const override { return target_->logZ(); }

    Pictures pictures() const override;

private:
    Values config_;
    double delta_;
    at::Tensor deviation_;
    std::unique_ptr<Target> target_;
};

Pictures Diffusion::pictures() const {
    const auto project = [this](const at::Tensor& states) {
        return dim() == 1 ? at::stack({states.select(1, 0), logReward(states)}, 1) : states.narrow(1, 0, 2);
    };
    return {
        {"scatter", "first coordinate", dim() == 1 ? "log R" : "second coordinate"},
        project,
        [this, project] {
            return toVector(project(target_->sample(1000, at::detail::createCPUGenerator(0)).to(deviation_.device())));
        },
        dim() == 1 ? Drawing{"path", "time", "y"} : Drawing{"path", "first coordinate", "second coordinate"},
        [this](const at::Tensor& states, const at::Tensor& /*actions*/) {
            return dim() == 1 ? states.flip(1) : states.narrow(1, 0, 2);
        }};
}

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::Diffusion>(const Values& config, at::Device device) {
    return std::make_unique<Diffusion>(config, device);
}

}  // namespace gfnprof::gfn
