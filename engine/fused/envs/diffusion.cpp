#include <array>

#include "config/environments.h"
#include "fused/envs/densities.h"
#include "fused/gaussian_rollout.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class Diffusion : public GaussianRules {
public:
    explicit Diffusion(const Values& config)
        : GaussianRules({.ticksPerUnit = config[opt::diffusionNumSteps]}),
          dim_(config[opt::diffusionDim]),
          delta_(1 / static_cast<float>(traits.ticksPerUnit)),
          deviation_(static_cast<float>(config[opt::diffusionSigma] / std::sqrt(traits.ticksPerUnit))),
          manyWell_(config[opt::diffusionTarget] == "many_well"),
          funnelDeviation_(gfn::funnelDeviation(config)),
          mixture_(gfn::diffusionMixture(config)) {}

    float forwardPolicy(const float* output, float* mean) const override {
        for (Index i = 0; i < dim_; ++i) mean[i] = delta_ * output[i];
        return deviation_;
    }
    float backwardPolicy(const float* child, Index moves, const float* /*output*/, float* mean) const override {
        const auto k = static_cast<float>(moves);
        for (Index i = 0; i < dim_; ++i) mean[i] = child[i] / k;
        return deviation_ * std::sqrt((k - 1) / k);
    }
    void addOutputGradient(const float* /*output*/, const float* meanGradient, float /*deviationGradient*/,
                           float* gradient) const override {
        for (Index i = 0; i < dim_; ++i) gradient[i] += delta_ * meanGradient[i];
    }
    double logReward(const float* position) const override {
        if (!mixture_.empty()) return logMixture(position);
        return manyWell_ ? logManyWell(position) : logFunnel(position);
    }

private:
    /// Whitens by forward substitution, one coordinate at a time.
    double logMixture(const float* y) const {
        const auto dim = static_cast<std::size_t>(dim_);
        std::array<double, config::kMaxDiffusionDim> white;
        LogSum sum;
        for (const gfn::MixtureComponent& component : mixture_) {
            double logDensity = std::log(component.weight);
            for (std::size_t i = 0; i < dim; ++i) {
                const double* factor = &component.cholesky[i * dim];
                double rest = y[i] - component.mean[i];
                for (std::size_t j = 0; j < i; ++j) rest -= factor[j] * white[j];
                white.at(i) = rest / factor[i];
                logDensity += logNormal(rest, factor[i]);
            }
            sum.add(logDensity);
        }
        return sum.value();
    }

    double logManyWell(const float* y) const {
        double total = 0;
        for (Index i = 0; i < dim_; i += 2) {
            const double a = y[i];
            const double b = y[i + 1];
            total += (a * a * (6 - (a * a))) + (a / 2) - (b * b / 2);
        }
        return total;
    }

    double logFunnel(const float* y) const {
        double total = logNormal(y[0], funnelDeviation_);
        const double deviation = std::exp(double{y[0]} / 2);
        for (Index i = 1; i < dim_; ++i) total += logNormal(y[i], deviation);
        return total;
    }

    Index dim_;
    float delta_;
    float deviation_;
    bool manyWell_;
    double funnelDeviation_;
    std::vector<gfn::MixtureComponent> mixture_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::Diffusion>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<Diffusion>(config), plan);
}

}  // namespace gfnprof::fused
