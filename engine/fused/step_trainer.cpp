#include "fused/step_trainer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <numeric>

#include "fused/tensors.h"
#include "gfn/busy_work.h"
#include "gfn/discrete.h"

namespace gfnprof::fused {

namespace {

/// So many weights overflow one core's cache anyway, so threads pay at any batch size.
constexpr Index kMinSharedParameters = 1'000'000;
/// A large batch in a small environment has few distinct states, and is still little work.
constexpr Index kMinSharedRows = 1000;
/// With fewer rows, this many rows times parameters are enough.
constexpr Index kMinSharedWork = 50'000'000;

/// Goes by sizes alone, and by the most rows that an iteration can have, so that every iteration runs the same code.
bool threadsPay(const gfn::Model& model) {
    const Index parameters = model.parameters().count();
    if (parameters >= kMinSharedParameters) return true;
    if (model.objective().trainedSize() < kMinSharedBatch) return false;
    const Index states = planRollout(model).capacity;
    return states * std::ssize(model.specs()) >= kMinSharedRows || states * parameters >= kMinSharedWork;
}

}  // namespace

RolloutPlan planRollout(const gfn::Model& model) {
    const gfn::Shape shape = model.workload().shape();
    Index capacity = model.mostRowsInLoss();
    const auto* discrete = dynamic_cast<const gfn::DiscreteWorkload*>(&model.workload());
    if (discrete != nullptr && model.dropoutDraws() == 0) {
        capacity = static_cast<Index>(std::min(static_cast<double>(capacity), std::ceil(discrete->stateCount())));
    }
    return {model.objective(), shape.stateSize, shape.maxSteps, capacity, model.dropoutDraws(), shape.maxParents};
}

StepTrainer::StepTrainer(gfn::Model& model)
    : model_(&model),
      shared_(threadsPay(model)),
      step_(planRollout(model), makeRollout(model.config(), planRollout(model)), model.specs()) {
    loadWeights(model.parameters(), step_.weights());
}

void StepTrainer::sample(std::int64_t iteration) {
    withTeamIf(shared_, [&] { step_.sample(iteration); });
    if (const double cost = model_->objective().simulatedCostUs; cost > 0)
        gfn::simulateCost(transitions(model_->objective().batchSize), cost);
}

std::int64_t StepTrainer::transitions(Index trajectories) const {
    const Index* lengths = step_.rollout().scores().lengths;
    return std::accumulate(lengths, lengths + trajectories, Index{0});
}

gfn::IterationResult StepTrainer::result() {
    return {step_.loss(), transitions(model_->objective().trainedSize()), step_.rowsEvaluated(), step_.batchLogZ()};
}

void StepTrainer::publishWeights() {
    for (const Weight& weight : step_.weights())
        storeTable(weight, weight.value, model_->parameters().named(weight.name));
}

at::Tensor StepTrainer::actions() const {
    const Rollout& rollout = step_.rollout();
    const Scores scores = rollout.scores();
    const Index batchSize = scores.logPf.rows;
    const Index steps = *std::max_element(scores.lengths, scores.lengths + batchSize);
    const at::Tensor table = at::zeros({batchSize, steps, std::max<Index>(1, rollout.actionSize())});
    const Matrix rows = matrixOf(table.flatten(0, 1));
    for (Index b = 0; b < batchSize; ++b) {
        for (Index t = 0; t < scores.lengths[b]; ++t) rollout.readAction(b, t, rows[(b * steps) + t]);
    }
    return rollout.actionSize() == 0 ? table.squeeze(2).to(at::kLong) : table;
}

at::Tensor StepTrainer::asParameter(const Weight& weight, Matrix table) const {
    at::Tensor tensor = at::empty(model_->parameters().named(weight.name).sizes());
    storeTable(weight, table, tensor);
    return tensor;
}

gfn::Gradients StepTrainer::gradients() const {
    gfn::Gradients gradients;
    for (const Weight& weight : step_.weights()) gradients[weight.name] = asParameter(weight, weight.gradient);
    return gradients;
}

gfn::TrainingState StepTrainer::state() {
    publishWeights();
    gfn::TrainingState all;
    for (const gfn::Parameter& parameter : model_->parameters().all()) all[parameter.name] = parameter.value.detach();
    for (const auto& [weight, mean, meanSquare] : step_.adam().moments()) {
        all[gfn::kMeanPrefix + weight->name] = asParameter(*weight, mean);
        all[gfn::kMeanSquarePrefix + weight->name] = asParameter(*weight, meanSquare);
        all[gfn::kStepsPrefix + weight->name] = at::scalar_tensor(step_.adam().steps(), at::kFloat);
    }
    if (model_->objective().replaySize > 0) {
        const Matrix actions = step_.buffer().actions();
        const at::Tensor table = toTensor(actions).view({actions.rows, step_.rollout().plan().maxSteps, -1});
        all[gfn::kReplayActions] = step_.rollout().actionSize() == 0 ? table.squeeze(2) : table;
        all[gfn::kReplayLengths] = at::from_blob(step_.buffer().lengths(), {actions.rows}, at::kLong);
    }
    return all;
}

void StepTrainer::restore(const gfn::TrainingState& state) {
    for (const gfn::Parameter& parameter : model_->parameters().all())
        parameter.value.detach().copy_(state.at(parameter.name));
    loadWeights(model_->parameters(), step_.weights());
    for (const auto& [weight, mean, meanSquare] : step_.adam().moments()) {
        loadTable(*weight, state.at(gfn::kMeanPrefix + weight->name), mean);
        loadTable(*weight, state.at(gfn::kMeanSquarePrefix + weight->name), meanSquare);
        step_.adam().steps() = state.at(gfn::kStepsPrefix + weight->name).item<double>();
    }
    if (model_->objective().replaySize == 0) return;
    const Matrix actions = step_.buffer().actions();
    copyRows(matrixOf(state.at(gfn::kReplayActions).to(at::kFloat).flatten(1).contiguous()), actions);
    at::from_blob(step_.buffer().lengths(), {actions.rows}, at::kLong).copy_(state.at(gfn::kReplayLengths));
}

}  // namespace gfnprof::fused
