#include <ATen/ATen.h>

#include <cmath>

#include "gfn/discrete.h"
#include "gfn/envs/constants.h"

namespace gfnprof::gfn {
namespace {

/// A state is a point of {0..H−1}^D. Action d adds 1 to coordinate d.
class HyperGrid : public DiscreteWorkload {
public:
    HyperGrid(const Values& config, at::Device device)
        : dims_(config[opt::hypergridNdim]),
          height_(config[opt::hypergridHeight]),
          sharedTrunk_(config[opt::hypergridSharedTrunk]),
          mlp_{dims_, height_, blocks(config[opt::nHidden], {config[opt::hiddenDim]})},
          moves_(at::eye(dims_ + 1, dims_).to(device)),
          zones_(at::tensor(hyperGridZones(height_)).to(device)),
          zoneLogRewards_(at::tensor(at::ArrayRef<double>(kZoneRewards)).log().to(device, at::kFloat)) {}

    Shape shape() const override {
        return {.stateSize = dims_, .maxSteps = (dims_ * (height_ - 1)) + 1, .maxParents = dims_};
    }
    std::int64_t actionCount() const override { return dims_ + 1; }
    double stateCount() const override { return std::pow(height_, dims_); }
    std::int64_t radix() const override { return height_; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        std::vector<NetworkSpec> all{{"pf", {dims_ + 1, sharedTrunk_ ? dims_ : 0}, mlp_}};
        if (!sharedTrunk_) all.push_back({"pb", {.backward = dims_}, mlp_});
        if (withLogF) all.push_back({"logf", {.flow = 1}, mlp_});
        return all;
    }

    at::Tensor initialStates(std::int64_t count) const override { return moves_.new_zeros({count, dims_}); }
    at::Tensor forwardMask(const at::Tensor& states) const override {
        return at::constant_pad_nd(states < height_ - 1, {0, 1}, true);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override { return states > 0; }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states + moves_.index_select(0, actions);
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const override {
        return children - moves_.index_select(0, actions);
    }
    at::Tensor logReward(const at::Tensor& states) const override {
        return zoneLogRewards_.index_select(0, zones_.index({states.to(at::kLong)}).amin(1));
    }

    double logZ() const override { return logMassByZone().logsumexp(0).item<double>(); }

    Pictures pictures() const override;

private:
    /// [z, s] is 1 if coordinate value s is in zone z or higher.
    at::Tensor reachesZone() const { return (zones_.cpu() >= at::arange(3).unsqueeze(1)).to(at::kDouble); }

    /// What each zone adds to the reward, times the number of states that get it.
    at::Tensor logMassByZone() const {
        const at::Tensor added = at::tensor(at::ArrayRef<double>(kZoneRewards)).diff(1, 0, at::zeros({1}, at::kDouble));
        return added.log() + dims_ * reachesZone().sum(1).log();
    }

    std::int64_t dims_;
    std::int64_t height_;
    bool sharedTrunk_;
    MlpSpec mlp_;
    at::Tensor moves_;
    at::Tensor zones_;
    at::Tensor zoneLogRewards_;
};

Pictures HyperGrid::pictures() const {
    const std::int64_t binWidth = (height_ + 63) / 64;
    const std::int64_t bins = (height_ + binWidth - 1) / binWidth;
    std::vector<double> centres = wholeNumbers(bins);
    for (double& x : centres) x = (x * static_cast<double>(binWidth)) + (static_cast<double>(binWidth - 1) / 2);
    const auto project = [=, this](const at::Tensor& states) {
        const at::Tensor bin = states.to(at::kLong).floor_divide(binWidth);
        return dims_ == 1 ? bin.select(1, 0) : bin.select(1, 1) * bins + bin.select(1, 0);
    };
    const auto target = [=, this] {
        // R is a sum of three terms, each uniform on a product of intervals.
        const at::Tensor inside = reachesZone();
        const at::Tensor bin = at::arange(height_).floor_divide(binWidth);
        const at::Tensor marginals =
            inside.new_zeros({3, bins}).index_add_(1, bin, inside / inside.sum(1, true).clamp_min(1));
        const at::Tensor weighted = marginals * logMassByZone().softmax(0).unsqueeze(1);
        return toVector(dims_ == 1 ? weighted.sum(0) : weighted.t().mm(marginals));
    };
    const auto trace = [this](const at::Tensor& states, const at::Tensor& /*actions*/) {
        return dims_ == 1 ? states.expand({-1, 2}) : states.narrow(1, 0, 2);
    };
    if (dims_ == 1)
        return {{"histogram", "first coordinate", "", centres}, project, target, {"path", "step", "coordinate"}, trace};
    const Drawing path{"path", "first coordinate", "second coordinate"};
    return {{"heatmap", path.xLabel, path.yLabel, centres}, project, target, path, trace};
}

}  // namespace

std::vector<std::int64_t> hyperGridZones(std::int64_t height) {
    std::vector<std::int64_t> zones;
    for (std::int64_t value = 0; value < height; ++value) {
        // In float32, as the reference does. Exact arithmetic gives other rewards at heights 11, 21, 31 and so on.
        const float u = std::abs((static_cast<float>(value) / static_cast<float>(height - 1)) - 0.5F);
        zones.push_back((u > 0.25F ? 1 : 0) + (u > 0.3F && u < 0.4F ? 1 : 0));
    }
    return zones;
}

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::HyperGrid>(const Values& config, at::Device device) {
    return std::make_unique<HyperGrid>(config, device);
}

}  // namespace gfnprof::gfn
