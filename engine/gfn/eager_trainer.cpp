#include "gfn/eager_trainer.h"

#include <utility>

#include "gfn/checks.h"

namespace gfnprof::gfn {

EagerTrainer::EagerTrainer(Model& model, LossFunction lossFunction, Sampler sampler)
    : model_(&model),
      lossFunction_(std::move(lossFunction)),
      sampler_(std::move(sampler)),
      optimizer_(model.parameters(), model.objective()) {
    if (model.objective().replaySize > 0) buffer_.emplace(model);
}

void EagerTrainer::follow(std::int64_t iteration, const at::Tensor& actions) {
    const Objective& objective = model_->objective();
    rowsBefore_ = model_->rowsEvaluated();
    const Sampling sampling{objective.batchSize, Draws(objective.seed, Stream::Training, iteration), true, actions};
    batch_ = sampler_ ? sampler_(sampling) : sampleTrajectories(*model_, sampling);
}

void EagerTrainer::replay(std::int64_t iteration, bool addsBatch) {
    if (!buffer_) return;
    buffer_->chooseSlots(iteration);
    if (addsBatch) buffer_->add(batch_);
    batch_ = buffer_->extend(batch_);
}

void EagerTrainer::computeLoss() {
    const Scores scores = score(*model_, batch_);
    if (model_->objective().debug) checkScores(scores, model_->objective());
    loss_ = lossFunction_(scores, model_->logZ(), model_->objective());
    if (model_->objective().loss == Loss::LogVariance) batchLogZ_ = scores.logZEstimates().mean().detach();
}

void EagerTrainer::backward() {
    optimizer_.zeroGradients();
    loss_.backward();
    // The graph is taken down here, so that its cost falls in the phase and the iteration that built it.
    loss_ = loss_.detach();
    batch_.logPf.reset();
    batch_.logF.reset();
}

void EagerTrainer::update() {
    optimizer_.clipGradients();
    optimizer_.step();
}

IterationResult EagerTrainer::result() {
    return {loss_.item().toDouble(), batch_.states.size(0), model_->rowsEvaluated() - rowsBefore_,
            batchLogZ_.defined() ? batchLogZ_.item().toDouble() : kUnknown};
}

TrainingState EagerTrainer::state() {
    TrainingState all = optimizer_.state();
    if (buffer_) buffer_->addTo(all);
    return all;
}

void EagerTrainer::restore(const TrainingState& state) {
    optimizer_.restore(state);
    if (buffer_) buffer_->restore(state);
}

Gradients gradientsOf(const Parameters& parameters) {
    Gradients gradients;
    for (const Parameter& parameter : parameters.all()) {
        if (parameter.value.grad().defined()) gradients[parameter.name] = parameter.value.grad();
    }
    return gradients;
}

}  // namespace gfnprof::gfn
