#include "fused/envs/words.h"
#include "gfn/envs/constants.h"

namespace gfnprof::fused {
namespace {

class BitSequence : public WordRules {
public:
    explicit BitSequence(const Values& config)
        : WordRules(config, gfn::bitSequenceModes(config), config[opt::bitseqTemperature]) {
        traits.actions = words() + 1;
        traits.singleParent = true;
    }

    void forwardMask(const float* state, bool* allowed) const override {
        const bool full = state[slots() - 1] >= 0;
        std::fill_n(allowed, words(), !full);
        allowed[words()] = full;
    }
    void step(float* state, Index action) const override {
        *std::partition_point(state, state + slots(), [](float word) { return word >= 0; }) =
            static_cast<float>(action);
    }
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::BitSequence>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<BitSequence>(config), plan);
}

}  // namespace gfnprof::fused
