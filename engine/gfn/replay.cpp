#include "gfn/replay.h"

#include <ATen/ATen.h>

#include "gfn/replay_slots.h"
#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

/// Pads a table with zeros to `steps` columns, or cuts it to as many.
at::Tensor withSteps(const at::Tensor& table, std::int64_t steps) {
    std::vector<std::int64_t> padding(2 * static_cast<std::size_t>(table.dim() - 1));
    padding.back() = steps - table.size(1);
    return padding.back() == 0 ? table : at::constant_pad_nd(table, padding);
}

}  // namespace

ReplayBuffer::ReplayBuffer(Model& model) : model_(&model) {
    const Objective& objective = model.objective();
    const Shape shape = model.workload().shape();
    const std::int64_t capacity = objective.replayCapacity;
    const std::int64_t actionSize = model.workload().normalDraws();
    const at::TensorOptions indices = at::device(model.device()).dtype(at::kLong);
    states_ = at::zeros({capacity, shape.maxSteps, shape.stateSize}, at::device(model.device()));
    actions_ = actionSize > 0 ? states_.new_zeros({capacity, shape.maxSteps, actionSize})
                              : at::zeros({capacity, shape.maxSteps}, indices);
    lengths_ = at::zeros({capacity}, indices);
    written_ = at::zeros({std::min(capacity, objective.batchSize)}, indices);
    drawn_ = at::zeros({objective.replaySize}, indices);
    noise_ = states_.new_zeros({shape.maxSteps, objective.replaySize, 1 + model.dropoutDraws()});
}

void ReplayBuffer::chooseSlots(std::int64_t iteration) {
    const Objective& objective = model_->objective();
    const ReplaySlots slots(objective, iteration);
    const auto fill = [](const at::Tensor& tensor, const auto& valueAt) {
        std::vector<std::int64_t> values(static_cast<std::size_t>(tensor.numel()));
        for (std::int64_t index = 0; std::int64_t& value : values) value = valueAt(index++);
        tensor.copy_(at::tensor(values));
    };
    fill(written_, [&](std::int64_t index) { return slots.slotFor(slots.firstKept() + index); });
    fill(drawn_, [&](std::int64_t index) { return slots.drawn(index); });
    const Sampling sampling{.batchSize = objective.replaySize,
                            .draws = Draws(objective.seed, Stream::Training, iteration),
                            .first = objective.batchSize};
    for (std::int64_t step = 0; step < noise_.size(0) && model_->dropoutDraws() > 0; ++step)
        noise_[step].copy_(drawNoise(*model_, sampling, step));
}

void ReplayBuffer::add(const Trajectories& batch) const {
    const NamedScope scope("add to buffer");
    const auto store = [&](const at::Tensor& buffer, const at::Tensor& values) {
        buffer.index_copy_(0, written_, values.slice(0, batch.batchSize - written_.size(0)));
    };
    store(states_, withSteps(batch.padded(batch.states), states_.size(1)));
    store(actions_, withSteps(batch.padded(batch.actions), states_.size(1)));
    store(lengths_, batch.lengths);
}

Trajectories ReplayBuffer::extend(const Trajectories& batch) const {
    const NamedScope scope("draw from buffer");
    const bool hasFixedShape = batch.alive.defined();
    Trajectories all{.batchSize = batch.batchSize + drawn_.size(0),
                     .lengths = at::cat({batch.lengths, lengths_.index_select(0, drawn_)})};
    all.steps = hasFixedShape ? batch.steps : all.lengths.max().item<std::int64_t>();

    const at::Tensor steps = at::arange(all.steps, all.lengths.options()).unsqueeze(1);
    const at::Tensor firstSlots = at::arange(all.batchSize, all.lengths.options()) * all.steps;
    const at::Tensor alive = steps < all.lengths;
    all.slots = hasFixedShape ? (firstSlots + steps).flatten() : (firstSlots + steps).masked_select(alive);
    const at::Tensor rowAt = all.padded(at::arange(all.slots.size(0), all.slots.options())).flatten();
    all.parents = rowAt.index_select(0, all.children(all.slots) - 1);
    if (hasFixedShape) all.alive = alive.flatten();

    const auto rowsOf = [&](const at::Tensor& sampledRows, const at::Tensor& drawnTable) {
        if (!sampledRows.defined()) return sampledRows;
        const at::Tensor table = at::cat({withSteps(batch.padded(sampledRows), all.steps), drawnTable});
        return table.flatten(0, 1).index_select(0, all.slots);
    };
    const at::Tensor states = states_.narrow(1, 0, all.steps).index_select(0, drawn_);
    const at::Tensor actions = actions_.narrow(1, 0, all.steps).index_select(0, drawn_);
    all.states = rowsOf(batch.states, states);
    all.actions = rowsOf(batch.actions, actions);
    all.terminalStates = all.states.index_select(0, rowAt.index_select(0, firstSlots + all.lengths - 1));
    if (batch.logPf.defined()) {
        const Trajectories kept = keptLogProbs(states, actions);
        all.logPf = rowsOf(batch.logPf, kept.logPf);
        all.logF = rowsOf(batch.logF, kept.logF);
    }
    return all;
}

/// The trajectories of a workload that keeps its log-probabilities all have the same length.
Trajectories ReplayBuffer::keptLogProbs(const at::Tensor& states, const at::Tensor& actions) const {
    StepLog log;
    at::Tensor carry;
    for (std::int64_t step = 0; step < states.size(1); ++step) {
        const at::Tensor now = states.select(1, step).contiguous();
        const Decision decision = decide(*model_, true, {now, carry, noise_[step]}, actions.select(1, step));
        log.add(now, decision);
        carry = decision.outputs.carry;
    }
    Trajectories kept = log.join(states.size(0));
    for (at::Tensor* rows : {&kept.logPf, &kept.logF}) {
        if (rows->defined()) *rows = rows->unflatten(0, {kept.steps, kept.batchSize}).transpose(0, 1);
    }
    return kept;
}

void ReplayBuffer::addTo(TrainingState& state) const {
    state[kReplayActions] = actions_;
    state[kReplayLengths] = lengths_;
}

void ReplayBuffer::restore(const TrainingState& state) const {
    actions_.copy_(state.at(kReplayActions));
    lengths_.copy_(state.at(kReplayLengths));
    states_.zero_();
    at::Tensor going = (lengths_ > 0).nonzero().squeeze(1);
    at::Tensor now = model_->workload().initialStates(going.size(0));
    for (std::int64_t step = 0; going.size(0) > 0; ++step) {
        states_.select(1, step).index_copy_(0, going, now);
        const at::Tensor moves = lengths_.index_select(0, going) > step + 1;
        now = model_->workload().step(now, actions_.select(1, step).index_select(0, going)).index({moves});
        going = going.masked_select(moves);
    }
}

}  // namespace gfnprof::gfn
