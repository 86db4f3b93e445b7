#include "fused/envs/words.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class BitSequenceAnyOrder : public WordRules {
public:
    explicit BitSequenceAnyOrder(const Values& config)
        : WordRules(config, gfn::anyOrderModes(config), gfn::anyOrderTemperature(config)) {
        traits.actions = (slots() * words()) + 1;
    }

    void forwardMask(const float* state, bool* allowed) const override {
        for (Index slot = 0; slot < slots(); ++slot) std::fill_n(allowed + (slot * words()), words(), state[slot] < 0);
        allowed[slots() * words()] = std::find(state, state + slots(), -1.0F) == state + slots();
    }
    void backwardMask(const float* state, bool* allowed) const override {
        std::fill_n(allowed, slots() * words(), false);
        for (Index slot = 0; slot < slots(); ++slot) {
            if (state[slot] >= 0) allowed[(slot * words()) + static_cast<Index>(state[slot])] = true;
        }
    }
    void step(float* state, Index action) const override {
        state[action / words()] = static_cast<float>(action % words());
    }
    void undo(float* state, Index action) const override { state[action / words()] = -1; }
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::BitSequenceAnyOrder>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<BitSequenceAnyOrder>(config), plan);
}

}  // namespace gfnprof::fused
