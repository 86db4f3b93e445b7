#include "gfn/envs/diffusion_targets.h"

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

#include "gfn/envs/constants.h"
#include "gfn/envs/numpy_random.h"
#include "gfn/gaussian.h"

namespace gfnprof::gfn {
namespace {

class Mixture : public Target {
public:
    Mixture(const std::vector<MixtureComponent>& components, std::int64_t dim, at::Device device) {
        std::vector<double> weights;
        std::vector<at::Tensor> means;
        std::vector<at::Tensor> factors;
        for (const MixtureComponent& component : components) {
            weights.push_back(component.weight);
            means.push_back(at::tensor(component.mean).view({1, dim}));
            factors.push_back(at::tensor(component.cholesky).view({dim, dim}));
        }
        weights_ = at::tensor(weights);
        cholesky_ = at::stack(factors);
        const at::Tensor logNormalizer =
            cholesky_.diagonal(0, 1, 2).log().sum(1) + 0.5 * static_cast<double>(dim) * std::log(2 * std::numbers::pi);
        means_ = at::stack(means).to(device, at::kFloat);
        whitening_ = cholesky_.inverse().transpose(1, 2).to(device, at::kFloat);
        logScales_ = (weights_.log() - logNormalizer).unsqueeze(1).to(device, at::kFloat);
    }

    at::Tensor logReward(const at::Tensor& points) const override {
        const at::Tensor whitening = points.scalar_type() == at::kDouble ? whitening_.to(at::kDouble) : whitening_;
        return (logScales_ - 0.5 * (points - means_).bmm(whitening).square().sum(2)).logsumexp(0);
    }

    at::Tensor sample(std::int64_t count, const at::Generator& generator) const override {
        const at::Tensor chosen = weights_.multinomial(count, true, generator);
        const at::Tensor noise = at::randn({count, means_.size(2)}, generator, at::kDouble);
        const at::Tensor fromEach = means_.cpu() + noise.matmul(cholesky_.transpose(1, 2));
        return fromEach.index({chosen, at::arange(count)}).to(at::kFloat);
    }

private:
    at::Tensor weights_;
    at::Tensor cholesky_;
    at::Tensor means_;
    at::Tensor whitening_;
    at::Tensor logScales_;
};

/// y_0 ~ N(0, s²), and every other y_i ~ N(0, exp y_0).
class Funnel : public Target {
public:
    Funnel(std::int64_t dim, double deviation) : dim_(dim), deviation_(deviation) {}

    at::Tensor logReward(const at::Tensor& points) const override {
        return Gaussian{points.new_zeros({1}), deviations(points.narrow(1, 0, 1))}.logDensity(points);
    }

    at::Tensor sample(std::int64_t count, const at::Generator& generator) const override {
        const at::Tensor noise = at::randn({count, dim_}, generator);
        return noise * deviations(deviation_ * noise.narrow(1, 0, 1));
    }

private:
    at::Tensor deviations(const at::Tensor& first) const {
        return at::cat({at::full_like(first, deviation_), (first / 2).exp().expand({-1, dim_ - 1})}, 1);
    }

    std::int64_t dim_;
    double deviation_;
};

/// Pairs (a, b) of a double well and a standard normal.
class ManyWell : public Target {
public:
    explicit ManyWell(std::int64_t dim) : pairs_(dim / 2) {}

    at::Tensor logReward(const at::Tensor& points) const override {
        const auto parts = points.reshape({-1, pairs_, 2}).unbind(2);
        return (well(parts[0]) - parts[1].square() / 2).sum(1);
    }

    double logZ() const override {
        const double logWell = well(grid()).logsumexp(0).item<double>() + std::log(kSpacing);
        return static_cast<double>(pairs_) * (logWell + (0.5 * std::log(2 * std::numbers::pi)));
    }

    at::Tensor sample(std::int64_t count, const at::Generator& generator) const override {
        const at::Tensor a = grid().take(well(grid()).softmax(0).multinomial(count * pairs_, true, generator));
        return at::stack({a.to(at::kFloat), at::randn({count * pairs_}, generator)}, 1).view({count, -1});
    }

private:
    static constexpr double kSpacing = 1e-3;

    static at::Tensor well(const at::Tensor& a) { return 6 * a.square() - a.pow(4) + a / 2; }
    static at::Tensor grid() { return at::arange(-5, 5, kSpacing, at::kDouble); }

    std::int64_t pairs_;
};

std::vector<MixtureComponent> gridMixture() {
    std::vector<MixtureComponent> components;
    const double deviation = std::sqrt(0.3);
    for (const double x : {-10, -5, 0, 5, 10}) {
        for (const double y : {-10, -5, 0, 5, 10})
            components.push_back({1.0 / 25, {x, y}, {deviation, 0, 0, deviation}});
    }
    return components;
}

/// Uniform means, Wishart covariances by Bartlett's decomposition, and uniform weights, in the reference's order.
std::vector<MixtureComponent> drawnMixture(const Values& config) {
    const auto dim = static_cast<std::size_t>(config[opt::diffusionDim]);
    NumpyRandom random(static_cast<std::uint32_t>(config[opt::diffusionTargetSeed]));
    std::vector<MixtureComponent> components(static_cast<std::size_t>(config[opt::diffusionNumComponents]));
    for (MixtureComponent& component : components) {
        for (std::size_t i = 0; i < dim; ++i) component.mean.push_back(-10 + (20 * random.uniform()));
    }
    for (MixtureComponent& component : components) {
        component.cholesky.resize(dim * dim);
        for (std::size_t i = 0; i < dim; ++i) {
            for (std::size_t j = 0; j < i; ++j) component.cholesky[(i * dim) + j] = random.normal();
        }
        for (std::size_t i = 0; i < dim; ++i) {
            component.cholesky[(i * dim) + i] = std::sqrt(random.chiSquare(static_cast<double>(dim + 2 - i)));
        }
    }
    double total = 0;
    for (MixtureComponent& component : components) total += component.weight = 0.3 + (0.4 * random.uniform());
    for (MixtureComponent& component : components) component.weight /= total;
    return components;
}

}  // namespace

std::vector<MixtureComponent> diffusionMixture(const Values& config) {
    if (config[opt::diffusionTarget] == "gmm25_prior") return gridMixture();
    return config.has(opt::diffusionNumComponents) ? drawnMixture(config) : std::vector<MixtureComponent>{};
}

std::unique_ptr<Target> makeTarget(const Values& config, at::Device device) {
    const std::string name = config[opt::diffusionTarget];
    const std::int64_t dim = config[opt::diffusionDim];
    if (name == "many_well") return std::make_unique<ManyWell>(dim);
    if (name.ends_with("funnel")) return std::make_unique<Funnel>(dim, funnelDeviation(config));
    return std::make_unique<Mixture>(diffusionMixture(config), dim, device);
}

}  // namespace gfnprof::gfn
