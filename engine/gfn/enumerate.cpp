#include "gfn/enumerate.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <vector>

#include <future>
#include "gfn/discrete.h"

namespace gfnprof::gfn {
namespace {

/// The states that are some number of steps from the start.
struct Level {
    at::Tensor states;
    at::Tensor mass;         ///< The probability of reaching each.
    at::Tensor parent;       ///< For each, the row of one of its parents in the level before.
    at::Tensor parentCarry;  ///< What a recurrent network left at that level.
};

/// The probability that flows along each action of each state. Also gives the level's own carry.
std::pair<at::Tensor, at::Tensor> outflow(Model& model, const DiscreteWorkload& workload, const Level& level,
                                          const at::Tensor& allowed, std::int64_t chunkRows,
                                          const std::function<void()>& mayGoOn) {
    // Where exit is all that is left, which is usually the largest level, P_F has nothing to say.
    if (!allowed.slice(1, 0, -1).any().item<bool>()) return {level.mass.unsqueeze(1) * allowed.cpu(), {}};
    std::vector<at::Tensor> probabilities;
    std::vector<at::Tensor> carries;
    for (std::int64_t begin = 0; begin < level.states.size(0); begin += chunkRows) {
        mayGoOn();
        const auto chunk = [&](const at::Tensor& rows) { return rows.slice(0, begin, begin + chunkRows); };
        const at::Tensor carry =
            level.parentCarry.defined() ? level.parentCarry.index_select(0, chunk(level.parent)) : at::Tensor();
        Outputs outputs;
        model.evaluate(0, {chunk(level.states), carry}, {.forward = true}, outputs);
        probabilities.push_back(workload.forwardLogProbs(outputs.forward, chunk(allowed)).cpu().to(at::kDouble).exp());
        if (outputs.carry.defined()) carries.push_back(outputs.carry);
    }
    return {level.mass.unsqueeze(1) * at::cat(probabilities), carries.empty() ? at::Tensor() : at::cat(carries)};
}

/// Takes the given moves and merges those that arrive at the same state. Without a flow, it has no mass.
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
        flow.defined()
            ? flow.new_zeros(distinct.sizes()).index_add_(0, merged, flow.index({parents.cpu(), actions.cpu()}))
            : flow;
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

TargetTable enumerateTarget(const Workload& workload, std::int64_t chunk, std::int64_t threads,
                            const std::function<void()>& mayGoOn) {
    const auto& discrete = dynamic_cast<const DiscreteWorkload&>(workload);
    std::vector<at::Tensor> terminals;
    for (Level level{workload.initialStates(1)};;) {
        mayGoOn();
        const at::Tensor allowed = discrete.forwardMask(level.states);
        terminals.push_back(level.states.index({allowed.select(1, -1)}));
        const at::Tensor moves = allowed.slice(1, 0, -1).nonzero();
        if (moves.size(0) == 0) break;
        level = nextLevel(discrete, level, moves, {});
    }

    const std::vector<at::Tensor> chunks = at::cat(terminals).split(chunk);
    std::vector<at::Tensor> logRewards(chunks.size());
    std::vector<at::Tensor> cells(chunks.size());
    const std::size_t stride = std::min(chunks.size(), static_cast<std::size_t>(threads));
    const auto score = [&](std::size_t first) {
        for (std::size_t index = first; index < chunks.size(); index += stride) {
            mayGoOn();
            logRewards[index] = workload.logReward(chunks[index]);
            cells[index] = workload.pictures().project(chunks[index]);
        }
    };
    std::vector<std::future<void>> others;
    for (std::size_t first = 1; first < stride; ++first) others.push_back(std::async(std::launch::async, score, first));
    score(0);
    for (std::future<void>& other : others) other.get();
    return {at::cat(logRewards), at::cat(cells)};
}

at::Tensor terminalProbabilities(Model& model, std::int64_t chunk, const std::function<void()>& mayGoOn) {
    const c10::NoGradGuard noGrad;
    const auto& workload = dynamic_cast<const DiscreteWorkload&>(model.workload());
    std::vector<at::Tensor> probability;
    Level level{workload.initialStates(1), at::ones({1}, at::kDouble)};
    while (true) {
        const at::Tensor allowed = workload.forwardMask(level.states);
        const auto [flow, carry] = outflow(model, workload, level, allowed, chunk, mayGoOn);
        probability.push_back(flow.select(1, -1).masked_select(allowed.select(1, -1).cpu()));
        const at::Tensor moves = allowed.slice(1, 0, -1).nonzero();
        if (moves.size(0) == 0) return at::cat(probability);
        level = nextLevel(workload, level, moves, flow);
        level.parentCarry = carry;
    }
}

double learnedLogZ(Model& model) {
    if (model.objective().hasLogZ()) return model.logZ().item<double>();
    if (model.objective().loss == Loss::LogVariance) return model.batchLogZ;
    const c10::NoGradGuard noGrad;
    const at::Tensor start = model.workload().initialStates(1);
    Outputs outputs;
    for (std::size_t network = 0; network < model.specs().size(); ++network) {
        model.evaluate(network, {start}, {.forward = true, .flow = true}, outputs);
    }
    if (model.objective().hasLogF()) return outputs.flow.item<double>();
    const auto& workload = dynamic_cast<const DiscreteWorkload&>(model.workload());
    if (model.objective().matchesFlows()) return workload.logOutflow(start, outputs.forward).item<double>();
    return (workload.logReward(start) - workload.logPf(start, outputs.forward, workload.exits(start))).item<double>();
}

}  // namespace gfnprof::gfn
