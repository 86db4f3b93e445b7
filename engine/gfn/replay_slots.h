#pragma once

// Which slots of the replay buffer an iteration writes and reads. That follows from the iteration's number, so every
// compile mode agrees on it, and a checkpoint needs only the buffer's contents.

#include <algorithm>

#include "gfn/draws.h"
#include "gfn/objective.h"

namespace gfnprof::gfn {

class ReplaySlots {
public:
    ReplaySlots(const Objective& objective, std::int64_t iteration)
        : batchSize_(objective.batchSize),
          capacity_(objective.replayCapacity),
          before_(iteration * batchSize_),
          draws_(objective.seed, Stream::Replay, iteration) {}

    /// A buffer that is smaller than the batch keeps its trajectories from this one on.
    std::int64_t firstKept() const { return std::max<std::int64_t>(0, batchSize_ - capacity_); }
    std::int64_t slotFor(std::int64_t trajectory) const { return (before_ + trajectory) % capacity_; }
    /// Draws are uniform over the filled slots, with replacement.
    std::int64_t drawn(std::int64_t draw) const {
        return draws_.below(std::min(capacity_, before_ + batchSize_), draw);
    }

private:
    std::int64_t batchSize_;
    std::int64_t capacity_;
    std::int64_t before_;
    Draws draws_;
};

}  // namespace gfnprof::gfn
