#include "fused/envs/densities.h"
#include "fused/gaussian_rollout.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class Line : public GaussianRules {
public:
    Line(double minDeviation, double maxDeviation)
        : GaussianRules({.learnsBackward = true}),
          least_(static_cast<float>(minDeviation)),
          spread_(static_cast<float>(maxDeviation - minDeviation)) {}

    float forwardPolicy(const float* output, float* mean) const override {
        *mean = output[0];
        return least_ + (spread_ * sigmoid(output[1]));
    }
    float backwardPolicy(const float* /*child*/, Index /*moves*/, const float* output, float* mean) const override {
        return forwardPolicy(output, mean);
    }
    void addOutputGradient(const float* output, const float* meanGradient, float deviationGradient,
                           float* gradient) const override {
        const float share = sigmoid(output[1]);
        gradient[0] += *meanGradient;
        gradient[1] += deviationGradient * spread_ * share * (1 - share);
    }
    double logReward(const float* position) const override {
        LogSum sum;
        for (const double mode : gfn::kLineModes) sum.add(logNormal(*position - mode, gfn::kLineModeDeviation));
        return sum.value();
    }

private:
    static float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

    float least_;
    float spread_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::Line>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<Line>(config[opt::lineStdMin], config[opt::lineStdMax]), plan);
}

}  // namespace gfnprof::fused
