#pragma once

#include <algorithm>
#include <bit>

#include "fused/simd/kernels.h"
#include "gfn/draws.h"

namespace gfnprof::fused {

/// A hash table that finds the row of a state among those of an iteration, and never allocates.
class StateIndex {
public:
    explicit StateIndex(Matrix states)
        : states_(states),
          slotCount_(static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(2 * states.rows)))),
          slots_(slotCount_),
          usedSlots_(states.rows),
          factors_(1, states.cols) {
        const gfn::Draws draws(0, gfn::Stream::Training, 0);
        for (Index i = 0; i < states.cols; ++i) factors_.data[i] = 1 + draws.uniform(i, 0);
    }

    void clear() {
        for (; used_ > 0; --used_) slots_[usedSlots_[used_ - 1]] = 0;
    }

    /// Returns the row that has this state, which must be padded. If there is none, it is the one that `add()` returns.
    Index findOrAdd(const float* state, const auto& add) {
        const float projection = kernels().dot(state, factors_.data, roundUp(states_.cols, kMaxLanes));
        auto slot = static_cast<Index>((std::bit_cast<std::uint32_t>(projection) * 0x9E3779B97F4A7C15U) >> 32U);
        for (slot &= slotCount_ - 1; slots_[slot] > 0; slot = (slot + 1) & (slotCount_ - 1)) {
            const Index row = slots_[slot] - 1;
            if (std::equal(state, state + states_.cols, states_[row])) return row;
        }
        usedSlots_[used_++] = slot;
        slots_[slot] = add() + 1;
        return slots_[slot] - 1;
    }

private:
    Matrix states_;
    Index slotCount_;
    Buffer<Index> slots_;  ///< A row's number plus 1, or 0 for none.
    Buffer<Index> usedSlots_;
    Index used_ = 0;
    Table factors_;
};

}  // namespace gfnprof::fused
