#pragma once

#include <memory>
#include <vector>

#include "fused/adam.h"
#include "fused/replay.h"

namespace gfnprof::fused {

/// A whole training iteration on the CPU, without autograd, tensors or allocation. P_F's activations are kept from
/// sampling, so no state passes through a network twice.
class Step {
public:
    /// The first network is P_F's. The weights start as zeros.
    Step(const RolloutPlan& plan, std::unique_ptr<Rollout> rollout, const std::vector<gfn::NetworkSpec>& specs);

    void sample(Index iteration);
    void replay(Index iteration, bool addsBatch) const;
    void computeLoss();
    void backward();
    void update() { adam_.step(); }

    double loss() const { return loss_; }
    double batchLogZ() const { return lossKernel_.batchLogZ(); }
    const ReplayBuffer& buffer() const { return buffer_; }
    Index rowsEvaluated() const;
    const Rollout& rollout() const { return *rollout_; }
    Weights& weights() { return weights_; }
    const Weights& weights() const { return weights_; }
    Adam& adam() { return adam_; }

private:
    struct Member {
        std::string name;
        std::unique_ptr<Network> network;
        gfn::Heads heads;
        Range rows;  ///< Those that it has evaluated in this iteration.
    };

    std::vector<Member> makeMembers(const std::vector<gfn::NetworkSpec>& specs, Index capacity);
    void checkScores() const;

    gfn::Objective objective_;
    std::unique_ptr<Rollout> rollout_;
    ReplayBuffer buffer_;
    Weights weights_;
    HeadTables outputs_;
    HeadTables outputGradients_;
    std::vector<Member> members_;
    Weight* logZ_;
    Adam adam_;
    LossKernel lossKernel_;
    Table logPfGradient_;
    Table flowGradient_;  ///< Of log F, or for modified_db of log P_F(exit).
    Table inflowGradient_;
    ScoreGradients scoreGradients_;
    double loss_ = 0;
};

}  // namespace gfnprof::fused
