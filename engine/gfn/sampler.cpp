#include "gfn/sampler.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "gfn/checks.h"
#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

std::int64_t actionDraws(const Model& model) {
    return std::max<std::int64_t>(1, model.workload().normalDraws());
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

at::Tensor drawNoise(const Model& model, const Sampling& sampling, std::int64_t step) {
    const std::int64_t normals = model.workload().normalDraws();
    const std::int64_t lanes = actionDraws(model) + (sampling.training ? model.dropoutDraws() : 0);
    at::Tensor noise = at::empty({sampling.batchSize, lanes});
    auto* row = noise.mutable_data_ptr<float>();
    for (std::int64_t trajectory = 0; trajectory < sampling.batchSize; ++trajectory, row += lanes) {
        sampling.draws.normals(trajectory, step, {row, static_cast<std::size_t>(normals)});
        for (std::int64_t lane = normals; lane < lanes; ++lane)
            row[lane] = sampling.draws.uniform(trajectory, step, lane);
    }
    return noise;
}

Decision decide(Model& model, bool training, const at::Tensor& states, const at::Tensor& carry, const at::Tensor& noise,
                const at::Tensor& forced) {
    const NamedScope scope("policy");
    const Workload& workload = model.workload();
    const bool keeps = training && workload.shape().keepsLogProbs;
    const c10::AutoGradMode gradients(keeps);
    const std::int64_t lanes = actionDraws(model);
    const bool dropsOut = noise.size(1) > lanes;

    Decision decision{.actions = forced};
    model.evaluate(0, {states, carry, dropsOut ? noise.slice(1, lanes) : at::Tensor()},
                   {.forward = true, .flow = keeps}, decision.outputs);
    if (!forced.defined()) {
        const c10::NoGradGuard noGrad;
        decision.actions =
            workload.sampleActions(states, decision.outputs.forward, dropsOut ? noise.slice(1, 0, lanes) : noise,
                                   training ? model.objective().epsilon : 0);
    }
    if (keeps) {
        // A replayed index may be out of range, which is for the debug check to report.
        const bool clamps = forced.defined() && !forced.is_floating_point();
        const at::Tensor actions = clamps ? forced.clamp(0, decision.outputs.forward.size(1) - 1) : decision.actions;
        decision.logPf = workload.logPf(states, decision.outputs.forward, actions);
    }
    return decision;
}

Trajectories sampleTrajectories(Model& model, const Sampling& sampling) {
    const Frame frame;
    const Workload& workload = model.workload();
    const std::int64_t batchSize = sampling.batchSize;
    const bool debug = sampling.training && model.objective().debug;
    StepLog log;
    std::vector<at::Tensor> owners;
    std::vector<at::Tensor> parents;

    at::Tensor states = workload.initialStates(batchSize);
    at::Tensor active = at::arange(batchSize, states.options().dtype(at::kLong));
    at::Tensor carry;
    for (std::int64_t step = 0, firstRow = 0; active.size(0) > 0; ++step) {
        if (step == workload.shape().maxSteps) throw std::runtime_error("a trajectory did not end");
        const at::Tensor noise = drawNoise(model, sampling, step).to(states.device()).index_select(0, active);
        const at::Tensor forced =
            sampling.replay.defined() ? sampling.replay.select(1, step).index_select(0, active) : at::Tensor();
        const Decision decision = decide(model, sampling.training, states, carry, noise, forced);
        if (debug) checkStep(workload, states, decision.outputs.forward, decision.actions, active, step);
        log.add(states, decision);
        owners.push_back(active);

        const NamedScope scope("environment step");
        const at::Tensor children = workload.step(states, decision.actions);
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

}  // namespace gfnprof::gfn
