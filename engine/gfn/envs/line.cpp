#include <ATen/ATen.h>

#include <cmath>

#include "gfn/envs/constants.h"
#include "gfn/gaussian.h"

namespace gfnprof::gfn {
namespace {

/// A state is (y, k). The reward is the sum of two normal densities.
class Line : public GaussianWorkload {
public:
    Line(const Values& config, at::Device device)
        : GaussianWorkload(1, config[opt::lineNSteps], 1, device),
          width_(config[opt::lineHiddenDim]),
          depth_(config[opt::lineNHidden]),
          minDeviation_(config[opt::lineStdMin]),
          maxDeviation_(config[opt::lineStdMax]),
          modes_{at::tensor(at::ArrayRef<double>(kLineModes)).view({-1, 1, 1}).to(device, at::kFloat),
                 at::full({1}, kLineModeDeviation, at::device(device))} {}

    Shape shape() const override { return {2, moves() + 1}; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const MlpSpec policy{2, 0, blocks(depth_, {width_, Activation::Elu})};
        std::vector<NetworkSpec> all{{"pf", {.forward = 2}, policy}, {"pb", {.backward = 2}, policy}};
        if (withLogF) all.push_back({"logf", {.flow = 1}, MlpSpec{2, 0, blocks(depth_, {width_})}});
        return all;
    }

    Gaussian forwardPolicy(const at::Tensor& /*states*/, const at::Tensor& output) const override {
        return {output.narrow(1, 0, 1),
                minDeviation_ + (maxDeviation_ - minDeviation_) * output.narrow(1, 1, 1).sigmoid()};
    }
    Gaussian backwardPolicy(const at::Tensor& children, const at::Tensor& output) const override {
        return forwardPolicy(children, output);
    }
    at::Tensor logReward(const at::Tensor& states) const override {
        return modes_.logDensity(position(states)).logsumexp(0);
    }

    double logZ() const override { return std::log(kLineModes.size()); }

    Pictures pictures() const override;

private:
    std::int64_t width_;
    std::int64_t depth_;
    double minDeviation_;
    double maxDeviation_;
    Gaussian modes_;
};

Pictures Line::pictures() const {
    constexpr std::int64_t kBins = 48;
    constexpr double kBinWidth = 0.25;
    constexpr double kLowest = -4;
    const at::Tensor edges = kLowest + kBinWidth * at::arange(kBins + 1, at::kDouble);
    const auto project = [=](const at::Tensor& states) {
        const at::Tensor bin = ((states.select(1, 0) - kLowest) / kBinWidth).floor();
        return bin.masked_fill(((bin >= 0) & (bin < kBins)).logical_not(), -1).to(at::kLong);
    };
    const auto target = [edges] {
        const at::Tensor modes = at::tensor(at::ArrayRef<double>(kLineModes)).unsqueeze(1);
        return toVector(at::special_ndtr((edges - modes) / kLineModeDeviation).mean(0).diff());
    };
    const auto trace = [](const at::Tensor& states, const at::Tensor& /*actions*/) { return states.flip(1); };
    const Chart chart{"histogram", "y", "", toVector(edges.narrow(0, 0, kBins) + kBinWidth / 2)};
    return {chart, project, target, {"path", "step", "y"}, trace};
}

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::Line>(const Values& config, at::Device device) {
    return std::make_unique<Line>(config, device);
}

}  // namespace gfnprof::gfn
