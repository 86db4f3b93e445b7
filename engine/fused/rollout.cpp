#include "fused/rollout.h"

#include <algorithm>
#include <cmath>

#include "gfn/debug_error.h"

namespace gfnprof::fused {

Rollout::Rollout(const RolloutPlan& plan)
    : states_(plan.capacity, plan.stateSize),
      parents_(plan.capacity),
      noise_(plan.capacity, plan.dropoutDraws),
      lengths_(plan.objective.trainedSize()),
      logPf_(plan.objective.trainedSize(), plan.maxSteps),
      logPb_(logPf_.rows, plan.maxSteps),
      logExit_(logPf_.rows, plan.maxSteps),
      stateLogReward_(logPf_.rows, plan.maxSteps),
      logF_(logPf_.rows, plan.maxSteps),
      logInflow_(logPf_.rows, plan.maxSteps),
      plan_(plan),
      rowAt_(logPf_.rows * plan.maxSteps),
      logReward_(logPf_.rows) {}

void Rollout::setLogReward(Index trajectory, double logReward) const {
    logReward_[trajectory] = static_cast<float>(std::max(logReward, plan_.objective.logRewardMin));
}

void Rollout::requireFinite(Matrix output, Index row, Index step, Index trajectory) {
    if (!std::all_of(output[row], output[row] + output.cols, [](float value) { return std::isfinite(value); })) {
        throw gfn::DebugError(gfn::kBadPolicyOutput, step, trajectory);
    }
}

std::unique_ptr<Rollout> makeRollout(const Values& config, const RolloutPlan& plan) {
    return config::withRulesOf(config, [&](auto rules) { return makeTwin<config::Rules{rules.value}>(config, plan); });
}

}  // namespace gfnprof::fused
