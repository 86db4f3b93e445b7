#include "gfn/scores.h"

#include <ATen/ATen.h>

#include "gfn/discrete.h"
#include "gfn/scope.h"

namespace gfnprof::gfn {

at::Tensor Scores::stepsBefore(std::int64_t offset, std::int64_t columns) const {
    return at::arange(columns, lengths.options()) < (lengths + offset).unsqueeze(1);
}

at::Tensor Scores::atExit(const at::Tensor& perTrajectory) const {
    return at::zeros_like(logPf).scatter_(1, (lengths - 1).unsqueeze(1), perTrajectory.unsqueeze(1));
}

Scores score(Model& model, const Trajectories& batch) {
    const Frame frame;
    const Workload& workload = model.workload();
    const Objective& objective = model.objective();
    const bool kept = batch.logPf.defined();

    Outputs outputs{{.flow = batch.logF}};
    {
        const NamedScope scope("forward");
        for (std::size_t network = kept ? 1 : 0; network < model.specs().size(); ++network) {
            model.evaluate(network, {batch.states}, {true, true, true}, outputs);
        }
    }

    Scores scores{batch.lengths};
    {
        const NamedScope scope("reward");
        scores.logReward = workload.logReward(batch.terminalStates).clamp_min(objective.logRewardMin);
        if (objective.loss == Loss::ModifiedDb) scores.stateLogReward = batch.padded(workload.logReward(batch.states));
    }
    scores.logPf = batch.padded(kept ? batch.logPf : workload.logPf(batch.states, outputs.forward, batch.actions));
    scores.logPb = batch.paddedAtParents(
        workload.logPb(batch.children(batch.states), batch.children(outputs.backward), batch.incomingActions()));
    if (objective.hasLogF()) scores.logF = batch.padded(outputs.flow.squeeze(1));
    if (objective.loss == Loss::ModifiedDb) {
        const auto& discrete = dynamic_cast<const DiscreteWorkload&>(workload);
        scores.logExit = batch.padded(discrete.logPf(batch.states, outputs.forward, discrete.exits(batch.states)));
    }
    return scores;
}

}  // namespace gfnprof::gfn
