#pragma once

#include <bit>
#include <vector>

#include "fused/discrete_rollout.h"

namespace gfnprof::fused {

/// The twin of `gfn::WordWorkload`. The environment sets the number of actions.
class WordRules : public DiscreteRules {
public:
    WordRules(const Values& config, const std::vector<float>& modes, double temperature)
        : DiscreteRules({.initialValue = -1, .fixedLength = true}),
          slots_(config[opt::bitseqSeqSize] / config[opt::bitseqWordSize]),
          words_(Index{1} << config[opt::bitseqWordSize]),
          temperature_(temperature) {
        const Index wordSize = config[opt::bitseqWordSize];
        for (Index bitsRead = 0; const float bit : modes) {
            if (bitsRead++ % wordSize == 0) modeWords_.push_back(0);
            modeWords_.back() = (2 * modeWords_.back()) + static_cast<unsigned>(bit);
        }
    }

    double logReward(const float* state) const override {
        int nearest = std::numeric_limits<int>::max();
        for (auto word = modeWords_.begin(); word != modeWords_.end();) {
            int distance = 0;
            for (Index slot = 0; slot < slots_; ++slot)
                distance += std::popcount(*word++ ^ static_cast<unsigned>(state[slot]));
            nearest = std::min(nearest, distance);
        }
        return -nearest / temperature_;
    }

protected:
    Index slots() const { return slots_; }
    Index words() const { return words_; }

private:
    Index slots_;
    Index words_;
    double temperature_;
    std::vector<unsigned> modeWords_;
};

}  // namespace gfnprof::fused
