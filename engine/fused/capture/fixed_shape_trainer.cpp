#include "fused/capture/fixed_shape_trainer.h"

#include <ATen/ATen.h>

#include <utility>
#include <vector>

#include "gfn/busy_work.h"
#include "gfn/checks.h"
#include "gfn/debug_error.h"
#include "gfn/eager_trainer.h"

namespace gfnprof::fused {

FixedShapeTrainer::FixedShapeTrainer(gfn::Model& model, std::unique_ptr<Recorder> recorder)
    : recorder_(std::move(recorder)), model_(&model), optimizer_(model.parameters(), model.objective()) {
    std::vector<at::Tensor> initial;
    for (const gfn::Parameter& parameter : model.parameters().all())
        initial.push_back(parameter.value.detach().clone());
    loadNoise(0);
    iterate();
    replay_ = recorder_->record([this] { iterate(); });

    // Rehearsing and recording must not count as training.
    optimizer_.forget();
    auto value = initial.begin();
    for (const gfn::Parameter& parameter : model.parameters().all()) parameter.value.detach().copy_(*value++);
}

void FixedShapeTrainer::loadNoise(std::int64_t iteration) {
    const gfn::Objective& objective = model_->objective();
    const gfn::Sampling sampling{objective.batchSize, gfn::Draws(objective.seed, gfn::Stream::Training, iteration)};
    std::vector<at::Tensor> steps;
    for (std::int64_t step = 0; step < model_->workload().shape().maxSteps; ++step)
        steps.push_back(drawNoise(*model_, sampling, step));
    const at::Tensor noise = at::stack(steps);
    if (!noise_.defined()) noise_ = at::empty(noise.sizes(), at::device(model_->device()));
    noise_.copy_(noise);
}

void FixedShapeTrainer::sampleAllSteps() {
    const gfn::Workload& workload = model_->workload();
    const std::int64_t batchSize = model_->objective().batchSize;
    const std::int64_t steps = workload.shape().maxSteps;
    gfn::StepLog log;
    std::vector<at::Tensor> alive;
    std::vector<at::Tensor> finite;

    at::Tensor states = workload.initialStates(batchSize);
    at::Tensor going = at::ones({batchSize}, states.options().dtype(at::kBool));
    at::Tensor carry;
    for (std::int64_t step = 0; step < steps; ++step) {
        const gfn::Decision decision = decide(*model_, true, {states, carry, noise_[step]});
        log.add(states, decision);
        alive.push_back(going);
        if (model_->objective().debug) finite.push_back(decision.outputs.forward.isfinite().all(1));
        // A trajectory that has ended stays in its terminal state.
        going = going & workload.isExit(states, decision.actions).logical_not();
        states = at::where(going.unsqueeze(1), workload.step(states, decision.actions), states);
        carry = decision.outputs.carry;
    }

    batch_ = log.join(batchSize);
    batch_.alive = at::cat(alive);
    batch_.lengths = batch_.alive.view({steps, batchSize}).sum(0);
    batch_.slots = at::arange(batchSize * steps, batch_.lengths.options()).view({batchSize, steps}).t().flatten();
    batch_.parents = at::arange(batchSize * (steps - 1), batch_.lengths.options());
    batch_.terminalStates = states;
    if (model_->objective().debug) {
        finiteOutputs_ = at::cat(finite);
        legalActions_ = workload.isLegal(batch_.states, batch_.actions);
    }
}

void FixedShapeTrainer::iterate() {
    const std::int64_t rowsBefore = model_->rowsEvaluated();
    sampleAllSteps();
    scores_ = score(*model_, batch_);
    const at::Tensor loss = gfn::loss(scores_, model_->logZ(), model_->objective());
    optimizer_.zeroGradients();
    loss.backward();
    clipFactor_ = optimizer_.clipGradients();
    optimizer_.step();
    totals_ = at::stack({loss.detach().to(at::kDouble), batch_.lengths.sum().to(at::kDouble)});
    rows_ = model_->rowsEvaluated() - rowsBefore;
}

void FixedShapeTrainer::sample(std::int64_t iteration) {
    loadNoise(iteration);
    replay_();
}

gfn::IterationResult FixedShapeTrainer::result() {
    const std::vector<double> totals = gfn::toVector(totals_);
    gfn::simulateCost(static_cast<std::int64_t>(totals[1]), model_->objective().simulatedCostUs);
    if (model_->objective().debug) {
        gfn::checkTable(batch_.padded(finiteOutputs_.logical_not()).logical_not(), gfn::kBadPolicyOutput);
        gfn::checkTable(batch_.padded(legalActions_.logical_not()).logical_not(), gfn::kIllegalAction);
        checkScores(scores_, model_->objective());
    }
    return {totals[0], static_cast<std::int64_t>(totals[1]), rows_};
}

gfn::Gradients FixedShapeTrainer::gradients() const {
    gfn::Gradients gradients = gradientsOf(model_->parameters());
    for (auto& entry : gradients) entry.second = entry.second / clipFactor_;
    return gradients;
}

}  // namespace gfnprof::fused
