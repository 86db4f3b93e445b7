#include "gfn/scores.h"

#include <ATen/ATen.h>

#include "gfn/discrete.h"
#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

/// The network's outputs are log edge flows. It runs on the visited states, and on all parents of each.
Scores scoreEdgeFlows(Model& model, const Trajectories& batch) {
    const Frame frame;
    const auto& workload = dynamic_cast<const DiscreteWorkload&>(model.workload());
    const std::int64_t visited = batch.states.size(0);
    const std::int64_t maxParents = workload.shape().maxParents;

    // Each child has `maxParents` places for the edges into it. A batch of fixed shape computes the unused ones too.
    const at::Tensor children = batch.children(batch.states);
    const auto [used, edgeActions] = workload.backwardMask(children).to(at::kFloat).topk(maxParents, 1);
    const at::Tensor places =
        batch.alive.defined() ? at::arange(used.numel(), edgeActions.options()) : used.flatten().nonzero().squeeze(1);
    const at::Tensor actions = edgeActions.take(places);
    const at::Tensor heads = children.index_select(0, places.floor_divide(maxParents));
    const at::Tensor parents = at::where(used.take(places).unsqueeze(1) > 0, workload.undo(heads, actions), heads);

    Outputs outputs;
    {
        const NamedScope scope("forward");
        model.evaluate(0, {at::cat({batch.states, parents})}, {.forward = true}, outputs);
    }
    const at::Tensor outgoing = outputs.forward.slice(0, 0, visited);
    const at::Tensor edgeFlows = outputs.forward.slice(0, visited).gather(1, actions.unsqueeze(1)).squeeze(1);
    const at::Tensor incoming = edgeFlows.new_zeros({used.numel()}).index_copy(0, places, edgeFlows).view_as(used);
    const at::Tensor logInflow = incoming.masked_fill(used == 0, kMasked).logsumexp(1);

    Scores scores{batch.lengths};
    {
        const NamedScope scope("reward");
        scores.logReward = workload.logReward(batch.terminalStates);
    }
    scores.logPf = batch.padded(workload.logPf(batch.states, outgoing, batch.actions));
    scores.logPb = at::zeros_like(scores.logPf);
    scores.logF = batch.padded(workload.logOutflow(batch.states, outgoing));
    scores.logInflow = batch.padded(at::constant_pad_nd(logInflow, {batch.batchSize, 0}));
    return scores;
}

}  // namespace

at::Tensor Scores::stepsBefore(std::int64_t offset, std::int64_t columns) const {
    return at::arange(columns, lengths.options()) < (lengths + offset).unsqueeze(1);
}

at::Tensor Scores::logZEstimates() const {
    return logReward + (logPb - logPf).sum(1);
}

at::Tensor Scores::atExit(const at::Tensor& perTrajectory) const {
    return at::zeros_like(logPf).scatter_(1, (lengths - 1).unsqueeze(1), perTrajectory.unsqueeze(1));
}

Scores score(Model& model, const Trajectories& batch) {
    if (model.objective().matchesFlows()) return scoreEdgeFlows(model, batch);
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
