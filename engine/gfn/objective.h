#pragma once

// What is optimised and how, read once from a case's config. Eager and fused code share it.

#include <array>
#include <cmath>
#include <cstdint>

#include "config/keys.h"

namespace gfnprof::gfn {

enum class Loss : std::uint8_t { Tb, Db, ModifiedDb, SubTb, LogVariance, FlowMatching };
enum class Weighting : std::uint8_t { GeometricWithin, Geometric, Equal, EqualWithin, Db, ModifiedDb, Tb };

/// Parameters are grouped by learning rate.
enum class Rate : std::uint8_t { Policy, LogF, LogZ };
inline constexpr std::array kRates{Rate::Policy, Rate::LogF, Rate::LogZ};

/// PyTorch's defaults.
inline constexpr double kAdamBeta1 = 0.9;
inline constexpr double kAdamBeta2 = 0.999;
inline constexpr double kAdamEpsilon = 1e-8;
inline constexpr double kClipEpsilon = 1e-6;
inline constexpr double kLayerNormEpsilon = 1e-5;

struct Objective {
    explicit Objective(const Values& config);

    bool clipsRewards() const { return std::isfinite(logRewardMin); }
    bool clipsGradients() const { return std::isfinite(gradientLimit); }
    /// The trajectories in a loss: those just sampled, and then those from the replay buffer.
    std::int64_t trainedSize() const { return batchSize + replaySize; }
    bool matchesFlows() const { return loss == Loss::FlowMatching; }
    bool hasLogZ() const { return loss == Loss::Tb; }
    bool hasLogF() const { return loss == Loss::Db || loss == Loss::SubTb; }
    /// SubTB's weight of a sub-trajectory falls by this factor with each step of its length.
    double decay() const {
        return weighting == Weighting::Geometric || weighting == Weighting::GeometricWithin ? lambda : 1;
    }
    bool weighsOneStepOnly() const { return weighting == Weighting::Db || weighting == Weighting::ModifiedDb; }
    /// Whether SubTB's weights add up to 1/B in each trajectory, and not just to 1 over the batch.
    bool weighsWithinTrajectories() const {
        return weighting == Weighting::GeometricWithin || weighting == Weighting::EqualWithin ||
               weighting == Weighting::ModifiedDb;
    }
    double learningRate(Rate rate) const { return rates.at(static_cast<std::size_t>(rate)); }

    Loss loss;
    Weighting weighting;
    double lambda;
    double logRewardMin;
    double epsilon;
    double gradientLimit;
    std::array<double, kRates.size()> rates;
    std::int64_t batchSize;
    std::int64_t replaySize;  ///< 0 without a replay buffer.
    std::int64_t replayCapacity;
    std::int64_t seed;
    bool debug;
    double simulatedCostUs;  ///< Of a transition.
};

}  // namespace gfnprof::gfn
