#pragma once

#include <memory>

#include "config/environments.h"
#include "config/values.h"
#include "fused/losses.h"
#include "fused/nets/network.h"
#include "gfn/draws.h"

namespace gfnprof::fused {

struct RolloutPlan {
    gfn::Objective objective;
    Index stateSize = 0;
    Index maxSteps = 0;
    Index capacity = 0;  ///< The most rows in an iteration.
    Index dropoutDraws = 0;
    Index maxParents = 1;

    /// Whether the loss needs P_F in states where sampling has not asked for it.
    bool needsPolicyAfterSampling() const { return objective.replaySize > 0 || objective.matchesFlows(); }
};

/// The networks' outputs or their gradients, by head. A head that is not used is empty.
using HeadTables = gfn::PerHead<Matrix>;

/// The environment and the policies' distributions for a batch, without the networks. Trajectories that are in the same
/// state at the same step share a row, so each network sees that state once and gets the sum of their gradients.
class Rollout {
public:
    explicit Rollout(const RolloutPlan& plan);
    virtual ~Rollout() = default;

    /// Whether exit is the only action at the last step that a trajectory can reach, and never allowed before it.
    virtual bool hasFixedLength() const = 0;
    /// Whether log P_B depends on a network.
    virtual bool learnsBackward() const = 0;
    /// How many numbers an action is. 0 means one index.
    virtual Index actionSize() const = 0;

    /// Makes the rows of the initial states.
    virtual void begin(const gfn::Draws& draws) = 0;
    /// Every unfinished trajectory takes an action, from P_F's output for the rows of the `frontier`, and the children
    /// become the frontier. Where `isForced(step)`, `output` is not read.
    virtual void advance(Index step, Matrix output, const gfn::Draws& draws) = 0;
    /// Makes the rows of the replayed trajectories, without any network. `actions[i]` has, for each step of
    /// the ith, `actionSize()` numbers or one index.
    virtual void follow(const float* const* actions, const gfn::Draws& draws) = 0;
    /// Makes the rows that the loss needs, and that no trajectory has visited.
    virtual void addUnvisitedRows() {}
    /// Fills `scores()`.
    virtual void score(const HeadTables& outputs) = 0;
    /// Overwrites the gradients of the outputs, for every row.
    virtual void backward(const ScoreGradients& from, const HeadTables& outputs, const HeadTables& to) = 0;
    /// The action of a trajectory at a step.
    virtual void readAction(Index trajectory, Index step, float* out) const = 0;

    bool isForced(Index step) const { return hasFixedLength() && step + 1 == plan_.maxSteps; }
    /// Empty once all trajectories have ended.
    Range frontier() const { return frontier_; }
    Index rowCount() const { return frontier_.end; }
    StateRows rows() const { return {states_, parents_.data(), noise_, actionSize() == 0 ? parents_.data() : nullptr}; }
    Scores scores() const {
        return {lengths_.data(), logReward_.data(), logPf_, logPb_, logF_, logExit_, stateLogReward_, logInflow_};
    }

    const RolloutPlan& plan() const { return plan_; }

protected:
    Index& rowAt(Index trajectory, Index step) const { return rowAt_[(step * logF_.rows) + trajectory]; }
    void setLogReward(Index trajectory, double logReward) const;
    /// A debug check.
    static void requireFinite(Matrix output, Index row, Index step, Index trajectory);

    Table states_;
    Buffer<Index> parents_;  ///< A row that no trajectory has visited has a child here instead.
    Table noise_;
    Range frontier_;
    Buffer<Index> lengths_;
    Table logPf_;
    Table logPb_;
    Table logExit_;
    Table stateLogReward_;
    Table logF_;
    Table logInflow_;

private:
    RolloutPlan plan_;
    Buffer<Index> rowAt_;
    Buffer<float> logReward_;
};

/// The twin of the case's environment.
std::unique_ptr<Rollout> makeRollout(const Values& config, const RolloutPlan& plan);
/// Each file of fused/envs defines this as the twin of its namesake in gfn/envs, which takes one state at a time.
template <config::Rules Name>
std::unique_ptr<Rollout> makeTwin(const Values& config, const RolloutPlan& plan);

}  // namespace gfnprof::fused
