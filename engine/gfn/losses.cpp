#include "gfn/losses.h"

#include <ATen/ATen.h>

#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

/// Column t gets the value of column t + 1, and the last column 0.
at::Tensor atNextStep(const at::Tensor& table) {
    return at::constant_pad_nd(table, {-1, 1});
}

/// Trajectory balance: log Z + Σ log P_F should equal log R + Σ log P_B on every trajectory.
at::Tensor trajectoryBalance(const Scores& scores, const at::Tensor& logZ) {
    const Frame frame;
    const at::Tensor residual = logZ + (scores.logPf - scores.logPb).sum(1) - scores.logReward;
    return residual.square().mean();
}

/// Trajectory balance with the best log Z for this batch, which is the mean of the trajectories' estimates.
at::Tensor logVariance(const Scores& scores) {
    const Frame frame;
    const at::Tensor estimates = scores.logZEstimates();
    return (estimates - estimates.mean()).square().mean();
}

/// Flow matching: inflow should equal outflow in each state after the first, and the flow of an exit its reward.
at::Tensor flowMatching(const Scores& scores) {
    const Frame frame;
    const at::Tensor imbalance = (scores.logInflow - scores.logF).slice(1, 1);
    const at::Tensor logExitFlow = (scores.logF + scores.logPf).gather(1, scores.lengths.unsqueeze(1) - 1).squeeze(1);
    return imbalance.square().sum() / (scores.lengths - 1).sum().clamp_min(1) +
           (logExitFlow - scores.logReward).square().mean();
}

/// δ(t, t+1) = log F(s_t) + log P_F − log P_B − log F(s_{t+1}), with log R as the flow after the exit.
at::Tensor stepResiduals(const Scores& scores) {
    return scores.logF + scores.logPf - scores.logPb - atNextStep(scores.logF) - scores.atExit(scores.logReward);
}

at::Tensor detailedBalance(const Scores& scores) {
    const Frame frame;
    return stepResiduals(scores).square().sum() / scores.lengths.sum();
}

/// Detailed balance with F(s) = R(s) / P_F(exit | s), on the transitions that are not exits.
at::Tensor modifiedDetailedBalance(const Scores& scores) {
    const Frame frame;
    const at::Tensor logF = scores.stateLogReward - scores.logExit;
    const at::Tensor moves = scores.stepsBefore(-1, logF.size(1));
    const at::Tensor residual = (logF + scores.logPf - scores.logPb - atNextStep(logF)) * moves;
    return residual.square().sum() / moves.sum().clamp_min(1);
}

/// The weight of a sub-trajectory of length k in trajectory b is `byLength[k−1] · byTrajectory[b]`.
struct SubTbWeights {
    at::Tensor byLength;
    at::Tensor byTrajectory;
    at::Tensor counts;  ///< B×T: how many sub-trajectories of each length each trajectory has.
};

/// MPS has no double precision.
at::Tensor widened(const at::Tensor& tensor) {
    return (tensor.is_mps() ? tensor.cpu() : tensor).to(at::kDouble);
}

SubTbWeights subTbWeights(const Scores& scores, const Objective& objective) {
    const at::Tensor lengths = widened(scores.lengths);
    const at::Tensor shorter = at::arange(scores.logPf.size(1), lengths.options());  // k − 1
    const at::Tensor counts = (lengths.unsqueeze(1) - shorter).clamp_min(0);

    at::Tensor byLength =
        objective.weighsOneStepOnly() ? (shorter == 0).to(at::kDouble) : at::pow(objective.decay(), shorter);
    if (objective.weighting == Weighting::Geometric) byLength = byLength / counts.sum(0).clamp_min(1);

    const at::Tensor totals = counts.mv(byLength);
    const bool within = objective.weighsWithinTrajectories();
    return {byLength, (within ? totals * lengths.size(0) : totals.sum().expand_as(totals)).reciprocal(), counts};
}

/// Σ w·δ(i, j)² over all i < j. With u_t = δ(0, t) and the symmetric matrix W_ij = w_|i−j|, one trajectory's sum is
/// Σ_i u_i²·(W·1)_i − uᵀWu. That needs one T×T matrix instead of one per trajectory. Its two terms nearly cancel, hence
/// the double precision.
at::Tensor subTrajectoryBalance(const Scores& scores, const Objective& objective) {
    const Frame frame;
    if (objective.weighting == Weighting::Tb) return trajectoryBalance(scores, scores.logF.select(1, 0));
    const SubTbWeights weights = subTbWeights(scores, objective);
    const at::Tensor residuals = widened(stepResiduals(scores));
    const auto total = [&](const at::Tensor& terms) { return terms.sum(1).dot(weights.byTrajectory).to(at::kFloat); };
    if (objective.weighsOneStepOnly()) return total(residuals.square());

    const std::int64_t points = residuals.size(1) + 1;
    const at::Tensor inside = widened(scores.stepsBefore(1, points));
    const at::Tensor u = at::constant_pad_nd(residuals.cumsum(1), {1, 0}) * inside;
    const at::Tensor index = at::arange(points, u.options().dtype(at::kLong));
    const at::Tensor w = at::constant_pad_nd(weights.byLength, {1, 0}).index({(index.unsqueeze(1) - index).abs_()});
    return total(u * (u * inside.mm(w) - u.mm(w)));
}

}  // namespace

at::Tensor loss(const Scores& scores, const at::Tensor& logZ, const Objective& objective) {
    switch (objective.loss) {
        case Loss::Tb:
            return trajectoryBalance(scores, logZ);
        case Loss::Db:
            return detailedBalance(scores);
        case Loss::ModifiedDb:
            return modifiedDetailedBalance(scores);
        case Loss::LogVariance:
            return logVariance(scores);
        case Loss::FlowMatching:
            return flowMatching(scores);
        case Loss::SubTb:
            break;
    }
    return subTrajectoryBalance(scores, objective);
}

double subTrajectoryWeightSum(const Scores& scores, const Objective& objective) {
    const SubTbWeights weights = subTbWeights(scores, objective);
    return weights.counts.mv(weights.byLength).dot(weights.byTrajectory).item<double>();
}

}  // namespace gfnprof::gfn
