#include "fused/losses.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

using gfn::Loss;
using gfn::Weighting;

/// δ(t, t+1), with log R as the flow after the exit.
double stepResidual(const Scores& scores, Index trajectory, Index t) {
    const float* logF = scores.logF[trajectory];
    const float next = t + 1 < scores.lengths[trajectory] ? logF[t + 1] : scores.logReward[trajectory];
    return double{logF[t]} + scores.logPf[trajectory][t] - scores.logPb[trajectory][t] - next;
}

/// Given the gradient of each δ(t, t+1), which is also that of log P_F, sets that of log F.
void spreadToFlows(const ScoreGradients& gradients, Index trajectory, Index length) {
    const float* step = gradients.logPf[trajectory];
    for (Index t = 0; t < length; ++t) gradients.logF[trajectory][t] = step[t] - (t > 0 ? step[t - 1] : 0);
}

double logZEstimate(const Scores& scores, Index trajectory) {
    double estimate = scores.logReward[trajectory];
    for (Index t = 0; t < scores.lengths[trajectory]; ++t)
        estimate += scores.logPb[trajectory][t] - scores.logPf[trajectory][t];
    return estimate;
}

double trajectoryBalance(const Scores& scores, Index trajectory, double logZ, const ScoreGradients& gradients) {
    const Index length = scores.lengths[trajectory];
    const double residual = logZ - logZEstimate(scores, trajectory);
    const double weight = 1 / static_cast<double>(scores.logPf.rows);
    std::fill_n(gradients.logPf[trajectory], length, static_cast<float>(2 * weight * residual));
    return weight * residual * residual;
}

double stepBalance(const Scores& scores, Index trajectory, double weight, const ScoreGradients& gradients) {
    double squares = 0;
    for (Index t = 0; t < scores.lengths[trajectory]; ++t) {
        const double residual = stepResidual(scores, trajectory, t);
        squares += residual * residual;
        gradients.logPf[trajectory][t] = static_cast<float>(2 * weight * residual);
    }
    spreadToFlows(gradients, trajectory, scores.lengths[trajectory]);
    return weight * squares;
}

double modifiedBalance(const Scores& scores, Index trajectory, double weight, const ScoreGradients& gradients) {
    const auto logF = [&](Index t) {
        return double{scores.stateLogReward[trajectory][t]} - scores.logExit[trajectory][t];
    };
    const Index length = scores.lengths[trajectory];
    double squares = 0;
    float before = 0;
    for (Index t = 0; t < length; ++t) {
        const double residual =
            t + 1 < length ? logF(t) + scores.logPf[trajectory][t] - scores.logPb[trajectory][t] - logF(t + 1) : 0;
        squares += residual * residual;
        const auto gradient = static_cast<float>(2 * weight * residual);
        gradients.logPf[trajectory][t] = gradient;
        gradients.logExit[trajectory][t] = before - gradient;
        before = gradient;
    }
    return weight * squares;
}

/// `weight` is that of a state's imbalance.
double flowMatching(const Scores& scores, Index trajectory, double weight, const ScoreGradients& gradients) {
    const Index last = scores.lengths[trajectory] - 1;
    double squares = 0;
    for (Index t = 0; t <= last; ++t) {
        const double imbalance = t > 0 ? double{scores.logInflow[trajectory][t]} - scores.logF[trajectory][t] : 0;
        squares += imbalance * imbalance;
        gradients.logInflow[trajectory][t] = static_cast<float>(2 * weight * imbalance);
        gradients.logF[trajectory][t] = -gradients.logInflow[trajectory][t];
        gradients.logPf[trajectory][t] = 0;
    }
    const double exitWeight = 1 / static_cast<double>(scores.logPf.rows);
    const double excess =
        double{scores.logF[trajectory][last]} + scores.logPf[trajectory][last] - scores.logReward[trajectory];
    gradients.logPf[trajectory][last] = static_cast<float>(2 * exitWeight * excess);
    gradients.logF[trajectory][last] += gradients.logPf[trajectory][last];
    return (weight * squares) + (exitWeight * excess * excess);
}

}  // namespace

LossKernel::LossKernel(const gfn::Objective& objective, Index maxSteps)
    : objective_(objective),
      terms_(objective.trainedSize()),
      decay_(maxSteps + 1),
      byLength_(maxSteps + 1),
      totals_(maxSteps + 1),
      histogram_(maxSteps + 1),
      scratch_(objective.loss == Loss::SubTb ? objective.trainedSize() * 2 * (maxSteps + 1) : 0),
      maxSteps_(maxSteps) {
    for (Index k = 1; k <= maxSteps; ++k) {
        decay_[k] = objective.weighsOneStepOnly() ? static_cast<double>(k == 1) : std::pow(objective.decay(), k - 1);
    }
}

double LossKernel::operator()(const Scores& scores, float logZ, const ScoreGradients& gradients) {
    const Scope scope("fused::loss");
    const Index batchSize = scores.logPf.rows;
    const auto transitions = static_cast<double>(std::accumulate(scores.lengths, scores.lengths + batchSize, Index{0}));
    const double meanLength = transitions / static_cast<double>(batchSize);
    if (objective_.loss == Loss::SubTb) prepareSubTbWeights(scores);
    if (objective_.loss == Loss::LogVariance) {
        batchLogZ_ = 0;
        for (Index b = 0; b < batchSize; ++b) batchLogZ_ += logZEstimate(scores, b) / static_cast<double>(batchSize);
    }
    const double perMove = 1 / std::max(1.0, transitions - static_cast<double>(batchSize));

    forEach({0, batchSize}, meanLength * (objective_.loss == Loss::SubTb ? 5 + meanLength / 2 : 3), [&](Index b) {
        switch (objective_.loss) {
            case Loss::Tb:
                terms_[b] = trajectoryBalance(scores, b, logZ, gradients);
                break;
            case Loss::Db:
                terms_[b] = stepBalance(scores, b, 1 / transitions, gradients);
                break;
            case Loss::ModifiedDb:
                terms_[b] = modifiedBalance(scores, b, perMove, gradients);
                break;
            case Loss::LogVariance:
                // The residuals add up to zero, so nothing flows back through their mean.
                terms_[b] = trajectoryBalance(scores, b, batchLogZ_, gradients);
                break;
            case Loss::FlowMatching:
                terms_[b] = flowMatching(scores, b, perMove, gradients);
                break;
            case Loss::SubTb:
                terms_[b] = subTrajectoryBalance(scores, b, gradients);
                break;
        }
    });
    if (objective_.hasLogZ()) {
        double total = 0;
        for (Index b = 0; b < batchSize; ++b) total += gradients.logPf[b][0];
        *gradients.logZ = static_cast<float>(total);
    }
    // Eager's loss is a float, and a run fails in the same way if that overflows.
    return static_cast<float>(std::accumulate(terms_.data(), terms_.data() + batchSize, 0.0));
}

/// With u_t = δ(0, t), δ(i, j) is u_j − u_i.
double LossKernel::subTrajectoryBalance(const Scores& scores, Index trajectory, const ScoreGradients& gradients) const {
    const Index length = scores.lengths[trajectory];
    const double weight = trajectoryWeight(length);
    if (objective_.weighsOneStepOnly()) return stepBalance(scores, trajectory, weight, gradients);
    if (objective_.weighting == Weighting::Tb) {
        const double term = trajectoryBalance(scores, trajectory, scores.logF[trajectory][0], gradients);
        spreadToFlows(gradients, trajectory, length);
        return term;
    }

    double* u = &scratch_[trajectory * 2 * (maxSteps_ + 1)];
    double* pull = u + maxSteps_ + 1;  // Half the gradient of u.
    for (Index t = 0; t < length; ++t) u[t + 1] = u[t] + stepResidual(scores, trajectory, t);
    std::fill_n(pull, length + 1, 0.0);
    double squares = 0;
    for (Index i = 0; i < length; ++i) {
        const double* byLength = byLength_.data();
        const double start = u[i];
        double pulled = 0;
#pragma omp simd reduction(+ : squares, pulled)
        for (Index j = i + 1; j <= length; ++j) {
            const double weighted = byLength[j - i] * (u[j] - start);
            squares += weighted * (u[j] - start);
            pulled += weighted;
            pull[j] += weighted;
        }
        pull[i] -= pulled;
    }
    double later = 0;
    for (Index t = length; t-- > 0;) {
        later += pull[t + 1];
        gradients.logPf[trajectory][t] = static_cast<float>(2 * weight * later);
    }
    spreadToFlows(gradients, trajectory, length);
    return weight * squares;
}

void LossKernel::prepareSubTbWeights(const Scores& scores) {
    const Index batchSize = scores.logPf.rows;
    const Index longest = *std::max_element(scores.lengths, scores.lengths + batchSize);
    std::fill_n(histogram_.data(), longest + 1, 0.0);
    for (Index b = 0; b < batchSize; ++b) ++histogram_[scores.lengths[b]];

    double atLeastAsLong = 0;
    double subTrajectories = 0;  // Of length k, in the batch.
    for (Index k = longest; k > 0; --k) {
        subTrajectories += atLeastAsLong += histogram_[k];
        byLength_[k] = decay_[k] / (objective_.weighting == Weighting::Geometric ? subTrajectories : 1);
    }
    double endingAtLast = 0;
    batchTotal_ = 0;
    for (Index length = 1; length <= longest; ++length) {
        totals_[length] = totals_[length - 1] + (endingAtLast += byLength_[length]);
        batchTotal_ += histogram_[length] * totals_[length];
    }
}

double LossKernel::trajectoryWeight(Index length) const {
    return 1 / (objective_.weighsWithinTrajectories() ? static_cast<double>(objective_.trainedSize()) * totals_[length]
                                                      : batchTotal_);
}

double LossKernel::weightSum(const Scores& scores) const {
    double sum = 0;
    for (Index b = 0; b < scores.logPf.rows; ++b) {
        const Index length = scores.lengths[b];
        for (Index k = 1; k <= length; ++k)
            sum += trajectoryWeight(length) * byLength_[k] * static_cast<double>(length - k + 1);
    }
    return sum;
}

}  // namespace gfnprof::fused
