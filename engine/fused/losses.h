#pragma once

#include <limits>

#include "fused/table.h"
#include "gfn/objective.h"

namespace gfnprof::fused {

/// The twin of `gfn::Scores`. Rows are trajectories and need no padding. Nothing past a trajectory's end is read.
struct Scores {
    const Index* lengths = nullptr;
    const float* logReward = nullptr;
    Matrix logPf;
    Matrix logPb;
    Matrix logF;
    Matrix logExit;
    Matrix stateLogReward;
    Matrix logInflow;
};

/// Nothing past a trajectory's end is written.
struct ScoreGradients {
    Matrix logPf;  ///< That of log P_B is its negative, in every loss.
    Matrix logF;
    Matrix logExit;
    float* logZ = nullptr;
    Matrix logInflow;
};

/// A loss and its gradient in one pass. It knows no environment.
class LossKernel {
public:
    LossKernel(const gfn::Objective& objective, Index maxSteps);

    double operator()(const Scores& scores, float logZ, const ScoreGradients& gradients);
    /// Of SubTB's weights over the last batch, which should be 1.
    double weightSum(const Scores& scores) const;
    /// The estimate of log_variance from the last batch.
    double batchLogZ() const { return batchLogZ_; }

private:
    double subTrajectoryBalance(const Scores& scores, Index trajectory, const ScoreGradients& gradients) const;
    void prepareSubTbWeights(const Scores& scores);
    double trajectoryWeight(Index length) const;

    gfn::Objective objective_;
    Buffer<double> terms_;      ///< Each trajectory's share of the loss.
    Buffer<double> decay_;      ///< [k]: the part of the weight of length k that no batch changes.
    Buffer<double> byLength_;   ///< [k]: the weight of a sub-trajectory of length k, before normalising.
    Buffer<double> totals_;     ///< [T]: the sum of those weights in a trajectory of length T.
    Buffer<double> histogram_;  ///< [T]: how many trajectories have that length.
    Buffer<double> scratch_;
    Index maxSteps_;
    double batchTotal_ = 0;
    double batchLogZ_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace gfnprof::fused
