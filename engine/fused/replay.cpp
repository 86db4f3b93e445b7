#include "fused/replay.h"

#include "gfn/replay_slots.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

ReplayBuffer::ReplayBuffer(Rollout& rollout)
    : rollout_(&rollout),
      actionSize_(std::max<Index>(1, rollout.actionSize())),
      slotSize_(actionSize_ * rollout.plan().maxSteps),
      actions_(objective().replayCapacity * slotSize_),
      lengths_(objective().replayCapacity),
      drawn_(objective().replaySize) {}

void ReplayBuffer::add(Index iteration) const {
    const NamedScope part("add to buffer");
    const Scope scope("fused::store_actions");
    const gfn::ReplaySlots slots(objective(), iteration);
    const Index* lengths = rollout_->scores().lengths;
    for (Index b = slots.firstKept(); b < objective().batchSize; ++b) {
        const Index slot = slots.slotFor(b);
        float* stored = actions()[slot];
        std::fill_n(stored, lengths_[slot] * actionSize_, 0.0F);
        lengths_[slot] = lengths[b];
        for (Index t = 0; t < lengths[b]; ++t) rollout_->readAction(b, t, stored + (t * actionSize_));
    }
}

void ReplayBuffer::extend(Index iteration) const {
    const NamedScope part("draw from buffer");
    const gfn::ReplaySlots slots(objective(), iteration);
    for (Index draw = 0; draw < objective().replaySize; ++draw) drawn_[draw] = actions()[slots.drawn(draw)];
    rollout_->follow(drawn_.data(), gfn::Draws(objective().seed, gfn::Stream::Training, iteration));
}

}  // namespace gfnprof::fused
