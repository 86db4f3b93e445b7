#pragma once

#include "fused/rollout.h"

namespace gfnprof::fused {

/// The twin of `gfn::ReplayBuffer`. It keeps only actions, since following them finds the rows that are there already.
class ReplayBuffer {
public:
    explicit ReplayBuffer(Rollout& rollout);

    void add(Index iteration) const;
    /// Has the rollout follow the drawn trajectories.
    void extend(Index iteration) const;

    /// A row for each slot, without padding, and with zeros past a trajectory's end.
    Matrix actions() const { return {actions_.data(), objective().replayCapacity, slotSize_, slotSize_}; }
    Index* lengths() const { return lengths_.data(); }

private:
    const gfn::Objective& objective() const { return rollout_->plan().objective; }

    Rollout* rollout_;
    Index actionSize_;
    Index slotSize_;
    Buffer<float> actions_;
    Buffer<Index> lengths_;
    Buffer<const float*> drawn_;
};

}  // namespace gfnprof::fused
