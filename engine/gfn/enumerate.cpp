#include "gfn/enumerate.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <vector>

#include "gfn/discrete.h"

namespace gfnprof::gfn {
namespace {

constexpr std::int64_t kChunkRows = 2048;

/// The states that are some number of steps from the start.
struct Level {
    at::Tensor states;
    at::Tensor mass;         ///< The probability of reaching each.
    at::Tensor parent;       ///< For each, the row of one of its parents in the level before.
    at::Tensor parentCarry;  ///< What a recurrent network left at that level.
};

/// The probability that flows along each action of each state. Also gives the level's own carry.
std::pair<at::Tensor, at::Tensor> outflow(Model& model, const DiscreteWorkload& workload, const Level& level,
                                          const at::Tensor& allowed) {
    // Where exit is all that is left, which is usually the largest level, P_F has nothing to say.
    if (!allowed.slice(1, 0, -1).any().item<bool>()) return {level.mass.unsqueeze(1) * allowed.cpu(), {}};
    std::vector<at::Tensor> probabilities;
    std::vector<at::Tensor> carries;
    for (std::int64_t begin = 0; begin < level.states.size(0); begin += kChunkRows) {
        const auto chunk = [&](const at::Tensor& rows) { return rows.slice(0, begin, begin + kChunkRows); };
        const at::Tensor carry =
            level.parentCarry.defined() ? level.parentCarry.index_select(0, chunk(level.parent)) : at::Tensor();
        Outputs outputs;
        model.evaluate(0, {chunk(level.states), carry}, {.forward = true}, outputs);
        probabilities.push_back(workload.forwardLogProbs(outputs.forward, chunk(allowed)).cpu().to(at::kDouble).exp());
        if (outputs.carry.defined()) carries.push_back(outputs.carry);
    }
    return {level.mass.unsqueeze(1) * at::cat(probabilities), carries.empty() ? at::Tensor() : at::cat(carries)};
}

/// Takes the given moves and merges those that arrive at the same state.
Level nextLevel(const DiscreteWorkload& workload, const Level& level, const at::Tensor& moves, const at::Tensor& flow) {
    const at::Tensor parents = moves.select(1, 0);
    const at::Tensor actions = moves.select(1, 1);
    const at::Tensor children = workload.step(level.states.index_select(0, parents), actions);
    const at::Tensor places = at::pow(workload.radix(), at::arange(children.size(1)));
    const at::Tensor keys = (children.cpu().to(at::kLong) * places).sum(1);
    const auto [distinct, merged] = at::_unique(keys, true, true);
    const at::Tensor chosen = at::empty_like(distinct)
                                  .scatter_reduce_(0, merged, at::arange(keys.size(0)), "amin", false)
                                  .to(parents.device());
    const at::Tensor mass =
        flow.new_zeros(distinct.sizes()).index_add_(0, merged, flow.index({parents.cpu(), actions.cpu()}));
    return {children.index_select(0, chosen), mass, parents.index_select(0, chosen)};
}

}  // namespace

std::optional<double> enumerableStates(const Workload& workload) {
    const auto* discrete = dynamic_cast<const DiscreteWorkload*>(&workload);
    if (discrete == nullptr) return std::nullopt;
    const double states = discrete->stateCount();
    const bool few = states <= kMaxEnumeratedStates &&
                     states * static_cast<double>(discrete->actionCount()) <= kMaxEnumeratedActions;
    return few ? std::optional(states) : std::nullopt;
}

Terminals enumerateTerminals(Model& model) {
    const c10::NoGradGuard noGrad;
    const auto& workload = dynamic_cast<const DiscreteWorkload&>(model.workload());
    std::vector<at::Tensor> probability;
    std::vector<at::Tensor> logReward;
    std::vector<at::Tensor> chartCell;
    Level level{workload.initialStates(1), at::ones({1}, at::kDouble)};
    while (true) {
        const at::Tensor allowed = workload.forwardMask(level.states);
        const auto [flow, carry] = outflow(model, workload, level, allowed);
        const at::Tensor ends = allowed.select(1, -1).nonzero().squeeze(1);
        if (ends.size(0) > 0) {
            probability.push_back(flow.select(1, -1).index_select(0, ends.cpu()));
            for (const at::Tensor& states : level.states.index_select(0, ends).split(kChunkRows)) {
                logReward.push_back(
                    workload.logReward(states).cpu().to(at::kDouble).clamp_min(model.objective().logRewardMin));
                chartCell.push_back(workload.project(states).cpu());
            }
        }
        const at::Tensor moves = allowed.slice(1, 0, -1).nonzero();
        if (moves.size(0) == 0) return {at::cat(probability), at::cat(logReward), at::cat(chartCell)};
        level = nextLevel(workload, level, moves, flow);
        level.parentCarry = carry;
    }
}

double learnedLogZ(Model& model) {
    if (model.objective().hasLogZ()) return model.logZ().item<double>();
    const c10::NoGradGuard noGrad;
    const at::Tensor start = model.workload().initialStates(1);
    Outputs outputs;
    for (std::size_t network = 0; network < model.specs().size(); ++network) {
        model.evaluate(network, {start}, {.forward = true, .flow = true}, outputs);
    }
    if (model.objective().hasLogF()) return outputs.flow.item<double>();
    const auto& workload = dynamic_cast<const DiscreteWorkload&>(model.workload());
    return (workload.logReward(start) - workload.logPf(start, outputs.forward, workload.exits(start))).item<double>();
}

}  // namespace gfnprof::gfn
