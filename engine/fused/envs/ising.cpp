#include "fused/envs/spins.h"

namespace gfnprof::fused {
namespace {

class Ising : public SpinRules {
public:
    Ising(Index size, double coupling) : SpinRules(size * size), size_(size), bond_(2 * coupling) {}

    double logReward(const float* state) const override {
        Index agreement = 0;
        for (Index row = 0; row < size_; ++row) {
            const float* here = state + (row * size_);
            const float* below = state + ((row + 1) % size_ * size_);
            for (Index col = 0; col < size_; ++col) {
                agreement += here[col] == below[col] ? 1 : -1;
                agreement += here[col] == here[col + 1 < size_ ? col + 1 : 0] ? 1 : -1;
            }
        }
        return bond_ * static_cast<double>(agreement);
    }

private:
    Index size_;
    double bond_;
};

}  // namespace

template <>
std::unique_ptr<Rollout> makeTwin<config::Rules::Ising>(const Values& config, const RolloutPlan& plan) {
    return makeRollout(std::make_unique<Ising>(config[opt::isingSize], config[opt::isingCoupling]), plan);
}

}  // namespace gfnprof::fused
