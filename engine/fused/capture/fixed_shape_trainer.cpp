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
    if (model.objective().replaySize > 0) buffer_.emplace(model);
    loadNoise(0);
    iterate();
    recording_ = recorder_->record([this] { iterate(); });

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
    if (buffer_) buffer_->chooseSlots(iteration);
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
        finiteOutputs_ = batch_.padded(at::cat(finite).logical_not()).logical_not();
        legalActions_ = batch_.padded(workload.isLegal(batch_.states, batch_.actions).logical_not()).logical_not();
    }
}

void FixedShapeTrainer::iterate() {
    const std::int64_t rowsBefore = model_->rowsEvaluated();
    sampleAllSteps();
    const at::Tensor sampledTransitions = batch_.lengths.sum();
    if (buffer_) {
        buffer_->add(batch_);
        batch_ = buffer_->extend(batch_);
    }
    scores_ = score(*model_, batch_);
    const at::Tensor loss = gfn::loss(scores_, model_->logZ(), model_->objective());
    optimizer_.zeroGradients();
    loss.backward();
    clipFactor_ = optimizer_.clipGradients();
    optimizer_.step();
    std::vector totals{loss, sampledTransitions, buffer_ ? batch_.lengths.sum() : sampledTransitions};
    if (model_->objective().loss == gfn::Loss::LogVariance) totals.push_back(scores_.logZEstimates().mean());
    for (at::Tensor& total : totals) total = total.detach().to(at::kDouble);
    totals_ = at::stack(totals);
    rows_ = model_->rowsEvaluated() - rowsBefore;
}

void FixedShapeTrainer::sample(std::int64_t iteration) {
    loadNoise(iteration);
    recording_();
}

gfn::IterationResult FixedShapeTrainer::result() {
    const std::vector<double> totals = gfn::toVector(totals_);
    gfn::simulateCost(static_cast<std::int64_t>(totals[1]), model_->objective().simulatedCostUs);
    if (model_->objective().debug) {
        gfn::checkTable(finiteOutputs_, gfn::kBadPolicyOutput);
        gfn::checkTable(legalActions_, gfn::kIllegalAction);
        checkScores(scores_, model_->objective());
    }
    return {totals[0], static_cast<std::int64_t>(totals[2]), rows_, totals.size() > 3 ? totals[3] : gfn::kUnknown};
}

gfn::TrainingState FixedShapeTrainer::state() {
    gfn::TrainingState all = optimizer_.state();
    if (buffer_) buffer_->addTo(all);
    return all;
}

void FixedShapeTrainer::restore(const gfn::TrainingState& state) {
    optimizer_.restore(state);
    if (buffer_) buffer_->restore(state);
}

gfn::Gradients FixedShapeTrainer::gradients() const {
    gfn::Gradients gradients = gradientsOf(model_->parameters());
    if (!clipFactor_.defined()) return gradients;
    for (auto& entry : gradients) entry.second = entry.second / clipFactor_;
    return gradients;
}

}  // namespace gfnprof::fused
