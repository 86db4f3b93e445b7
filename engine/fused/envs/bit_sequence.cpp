#include <bit>

#include "fused/discrete_rollout.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class BitSequence : public DiscreteRules {
public:
    BitSequence(const Values& config, Index wordSize)
        : DiscreteRules(
              {.actions = (Index{1} << wordSize) + 1, .initialValue = -1, .fixedLength = true, .singleParent = true}),
          slots_(config[opt::bitseqSeqSize] / wordSize),
          temperature_(config[opt::bitseqTemperature]) {
        Index bitsRead = 0;
        for (const float bit : gfn::bitSequenceModes(config)) {
            if (bitsRead++ % wordSize == 0) modeWords_.push_back(0);
            modeWords_.back() = (2 * modeWords_.back()) + static_cast<unsigned>(bit);
        }
    }

    void forwardMask(const float* state, bool* allowed) const override {
        const bool full = state[slots_ - 1] >= 0;
        std::fill_n(allowed, traits.actions - 1, !full);
        allowed[traits.actions - 1] = full;
    }
    void step(float* state, Index action) const override {
        *std::partition_point(state, state + slots_, [](float word) { return word >= 0; }) = static_cast<float>(action);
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

private:
    Index slots_;
    double temperature_;
    std::vector<unsigned> modeWords_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::BitSequence>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<BitSequence>(config, config[opt::bitseqWordSize]), plan);
}

}  // namespace gfnprof::fused
