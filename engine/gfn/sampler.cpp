#include "gfn/sampler.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <stdexcept>

#include <utility>
#include "gfn/busy_work.h"
#include "gfn/checks.h"
#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

std::int64_t actionDraws(const Policy& policy) {
    return std::max<std::int64_t>(1, policy.workload().normalDraws());
}

/// Joins what was collected at each step, if anything was.
at::Tensor joined(const std::vector<at::Tensor>& parts) {
    return !parts.empty() && parts.front().defined() ? at::cat(parts) : at::Tensor();
}

at::Tensor zeroUnless(const at::Tensor& alive, const at::Tensor& values) {
    if (!alive.defined()) return values;
    return values.masked_fill((values.dim() > 1 ? alive.unsqueeze(1) : alive).logical_not(), 0);
}

at::Tensor tabulate(const Trajectories& batch, const at::Tensor& slots, const at::Tensor& values) {
    std::vector<std::int64_t> shape = values.sizes().vec();
    shape[0] = batch.batchSize * batch.steps;
    return values.new_zeros(shape).index_copy_(0, slots, values).unflatten(0, {batch.batchSize, batch.steps});
}

/// `counts` has the number of rows at each step, and `owners` the trajectory of each row.
void keepLogProbs(Model& model, const Sampling& sampling, const std::vector<double>& counts, const at::Tensor& owners,
                  Trajectories& batch) {
    StepLog log;
    at::Tensor carry;
    for (std::int64_t step = 0, first = 0, firstBefore = 0; step < batch.steps; ++step) {
        const auto count = static_cast<std::int64_t>(counts[static_cast<std::size_t>(step)]);
        if (carry.defined())
            carry = carry.index_select(0, batch.parents.narrow(0, first - batch.batchSize, count) - firstBefore);
        const at::Tensor states = batch.states.narrow(0, first, count);
        const at::Tensor noise =
            drawNoise(model, sampling, step).to(model.device()).index_select(0, owners.narrow(0, first, count));
        const Decision decision = decide(model, true, {states, carry, noise}, batch.actions.narrow(0, first, count));
        log.add(states, decision);
        carry = decision.outputs.carry;
        firstBefore = std::exchange(first, first + count);
    }
    const Trajectories kept = log.join(batch.batchSize);
    batch.logPf = kept.logPf;
    batch.logF = kept.logF;
}

}  // namespace

at::Tensor Trajectories::padded(const at::Tensor& values) const {
    return tabulate(*this, slots, zeroUnless(alive, values));
}

at::Tensor Trajectories::paddedAtParents(const at::Tensor& values) const {
    return tabulate(*this, children(slots) - 1, zeroUnless(children(alive), values));
}

at::Tensor Trajectories::incomingActions() const {
    return zeroUnless(children(alive), actions.index_select(0, parents));
}

void StepLog::add(const at::Tensor& states, const Decision& decision) {
    states_.push_back(states);
    actions_.push_back(decision.actions);
    logPf_.push_back(decision.logPf);
    logF_.push_back(decision.outputs.flow);
}

Trajectories StepLog::join(std::int64_t batchSize) const {
    return {.batchSize = batchSize,
            .steps = std::ssize(states_),
            .states = at::cat(states_),
            .actions = at::cat(actions_),
            .logPf = joined(logPf_),
            .logF = joined(logF_)};
}

at::Tensor drawNoise(const Policy& policy, const Sampling& sampling, std::int64_t step) {
    const std::int64_t normals = policy.workload().normalDraws();
    const std::int64_t lanes = actionDraws(policy) + (sampling.training ? policy.dropoutDraws() : 0);
    at::Tensor noise = at::empty({sampling.batchSize, lanes});
    auto* row = noise.mutable_data_ptr<float>();
    for (std::int64_t trajectory = sampling.first; trajectory < sampling.first + sampling.batchSize;
         ++trajectory, row += lanes) {
        sampling.draws.normals(trajectory, step, {row, static_cast<std::size_t>(normals)});
        for (std::int64_t lane = normals; lane < lanes; ++lane)
            row[lane] = sampling.draws.uniform(trajectory, step, lane);
    }
    return noise;
}

Decision decide(Policy& policy, bool training, const Inputs& inputs, const at::Tensor& forced) {
    const NamedScope scope("policy");
    const Workload& workload = policy.workload();
    const bool keeps = training && workload.shape().keepsLogProbs && policy.isDifferentiable();
    const c10::AutoGradMode gradients(keeps);
    const auto& [states, carry, noise, trajectories] = inputs;
    const std::int64_t lanes = actionDraws(policy);
    const bool dropsOut = noise.size(1) > lanes;

    Decision decision{
        policy.forward({states, carry, dropsOut ? noise.slice(1, lanes) : at::Tensor(), trajectories}, keeps), forced};
    if (!forced.defined()) {
        const c10::NoGradGuard noGrad;
        decision.actions =
            workload.sampleActions(states, decision.outputs.forward, dropsOut ? noise.slice(1, 0, lanes) : noise,
                                   training ? policy.objective().epsilon : 0);
    }
    if (keeps) {
        // A forced index may be out of range, which is for the debug check to report.
        const bool clamps = forced.defined() && !forced.is_floating_point();
        const at::Tensor actions = clamps ? forced.clamp(0, decision.outputs.forward.size(1) - 1) : decision.actions;
        decision.logPf = workload.logPf(states, decision.outputs.forward, actions);
    }
    return decision;
}

Trajectories sampleTrajectories(Policy& policy, const Sampling& sampling) {
    const Frame frame;
    const Workload& workload = policy.workload();
    const std::int64_t batchSize = sampling.batchSize;
    const bool debug = sampling.training && policy.objective().debug;
    const double cost = sampling.training && !sampling.forced.defined() ? policy.objective().simulatedCostUs : 0;
    StepLog log;
    std::vector<at::Tensor> owners;
    std::vector<at::Tensor> parents;

    at::Tensor states = workload.initialStates(batchSize);
    at::Tensor active = at::arange(batchSize, states.options().dtype(at::kLong));
    at::Tensor carry;
    for (std::int64_t step = 0, firstRow = 0; active.size(0) > 0; ++step) {
        if (step == workload.shape().maxSteps) throw std::runtime_error("a trajectory did not end");
        const at::Tensor noise = drawNoise(policy, sampling, step).to(states.device()).index_select(0, active);
        const at::Tensor forced =
            sampling.forced.defined() ? sampling.forced.select(1, step).index_select(0, active) : at::Tensor();
        const Decision decision = decide(policy, sampling.training, {states, carry, noise, active}, forced);
        if (debug)
            checkStep(workload, states, decision.outputs.forward, decision.actions, active + sampling.first, step);
        log.add(states, decision);
        owners.push_back(active);

        const NamedScope scope("environment step");
        const at::Tensor children = workload.step(states, decision.actions);
        simulateCost(active.size(0), cost);
        if (debug) checkChildren(states, children);
        const at::Tensor going = workload.isExit(states, decision.actions).logical_not().nonzero().squeeze(1);
        parents.push_back(going + firstRow);
        firstRow += active.size(0);
        states = children.index_select(0, going);
        active = active.index_select(0, going);
        if (decision.outputs.carry.defined()) carry = decision.outputs.carry.index_select(0, going);
    }

    Trajectories batch = log.join(batchSize);
    const at::Tensor owner = at::cat(owners);
    for (std::size_t step = 0; step < owners.size(); ++step) {
        owners[step] = owners[step] * batch.steps + static_cast<std::int64_t>(step);
    }
    batch.slots = at::cat(owners);
    batch.parents = at::cat(parents);
    batch.lengths = owner.new_zeros({batchSize}).index_add_(0, owner, at::ones_like(owner));
    const at::Tensor rowAt = batch.padded(at::arange(owner.size(0), owner.options()));
    batch.terminalStates = batch.states.index_select(0, rowAt.gather(1, batch.lengths.unsqueeze(1) - 1).squeeze(1));
    return batch;
}

Trajectories joinShares(Model& model, const Sampling& sampling, const std::vector<Trajectories>& shares) {
    const Frame frame;
    const auto all = [&](at::Tensor Trajectories::* part) {
        std::vector<at::Tensor> parts(shares.size());
        std::ranges::transform(shares, parts.begin(), part);
        return at::cat(parts);
    };
    Trajectories batch{.batchSize = sampling.batchSize,
                       .steps = std::ranges::max(shares, {}, &Trajectories::steps).steps};

    // Rows go by step, and within a step by trajectory.
    std::vector<at::Tensor> places;
    for (std::int64_t first = 0; const Trajectories& share : shares) {
        places.push_back(share.slots.remainder(share.steps) * batch.batchSize + share.slots.floor_divide(share.steps) +
                         first);
        first += share.batchSize;
    }
    const auto [sorted, order] = at::cat(places).sort();
    const at::Tensor steps = sorted.floor_divide(batch.batchSize);
    const at::Tensor owners = sorted.remainder(batch.batchSize).to(model.device());
    batch.slots = owners * batch.steps + steps.to(model.device());
    batch.states = all(&Trajectories::states).index_select(0, order).to(model.device());
    batch.actions = all(&Trajectories::actions).index_select(0, order).to(model.device());
    batch.lengths = all(&Trajectories::lengths).to(model.device());
    batch.terminalStates = all(&Trajectories::terminalStates).to(model.device());
    const at::Tensor rowAt = batch.padded(at::arange(owners.size(0), owners.options())).flatten();
    batch.parents = rowAt.index_select(0, batch.children(batch.slots) - 1);
    if (model.workload().shape().keepsLogProbs)
        keepLogProbs(model, sampling, toVector(steps.bincount()), owners, batch);
    return batch;
}

}  // namespace gfnprof::gfn
