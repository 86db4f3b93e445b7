#include "gfn/checks.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <cmath>

#include "gfn/debug_error.h"
#include "gfn/losses.h"

namespace gfnprof::gfn {
namespace {

std::int64_t firstFalse(const at::Tensor& flags) {
    return flags.flatten().to(at::kFloat).argmin().item<std::int64_t>();
}

void requireOfRows(const at::Tensor& holds, const char* problem, const at::Tensor& trajectories, std::int64_t step) {
    if (!holds.all().item<bool>())
        throw DebugError(problem, step, trajectories[firstFalse(holds)].item<std::int64_t>());
}

void requireFinite(const at::Tensor& perStep, const char* problem) {
    if (!perStep.defined()) return;
    // The floor is the stand-in for −∞ that masked actions get.
    checkTable(perStep.isfinite() & (perStep > -1e29), problem);
}

}  // namespace

void checkTable(const at::Tensor& holds, const char* problem) {
    if (holds.all().item<bool>()) return;
    const std::int64_t index = firstFalse(holds);
    throw DebugError(problem, index % holds.size(1), index / holds.size(1));
}

void checkStep(const Workload& workload, const at::Tensor& states, const at::Tensor& output, const at::Tensor& actions,
               const at::Tensor& trajectories, std::int64_t step) {
    if (actions.size(0) != states.size(0) || output.size(0) != states.size(0)) {
        throw DebugError("states, outputs and actions differ in number at step " + std::to_string(step));
    }
    requireOfRows(output.isfinite().all(1), kBadPolicyOutput, trajectories, step);
    requireOfRows(workload.isLegal(states, actions), kIllegalAction, trajectories, step);
}

void checkChildren(const at::Tensor& states, const at::Tensor& children) {
    if (children.sizes() != states.sizes() || children.scalar_type() != states.scalar_type()) {
        throw DebugError("a step changed the shape or type of the states");
    }
    if (children.is_alias_of(states)) throw DebugError("a step returned states that share storage with their parents");
}

void checkScores(const Scores& scores, const Objective& objective) {
    const c10::NoGradGuard noGrad;
    requireFinite(scores.logPf, kBadLogPf);
    requireFinite(scores.logPb, kBadLogPb);
    requireFinite(scores.logF, kBadLogF);
    requireFinite(scores.logInflow, kBadLogF);
    requireFinite(scores.logExit, kBadLogPf);
    requireFinite(scores.stateLogReward, kBadLogReward);
    requireFinite(scores.atExit(scores.logReward), kBadLogReward);
    if (objective.loss == Loss::SubTb && std::abs(subTrajectoryWeightSum(scores, objective) - 1) > kWeightTolerance) {
        throw DebugError(kBadWeights);
    }
}

}  // namespace gfnprof::gfn
