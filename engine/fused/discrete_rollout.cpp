#include "fused/discrete_rollout.h"

#include <bit>
#include <numeric>
#include <utility>

#include "fused/parallel.h"
#include "gfn/debug_error.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

class DiscreteRollout : public Rollout {
public:
    DiscreteRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan)
        : Rollout(plan, rules->traits.actions + 2),
          rules_(std::move(rules)),
          actions_(rules_->traits.actions),
          exit_(actions_ - 1),
          batchSize_(plan.objective.batchSize),
          merges_(plan.dropoutDraws == 0),
          slotCount_(static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(2 * batchSize_)))),
          slots_(slotCount_),
          active_(batchSize_),
          taken_(batchSize_ * plan.maxSteps),
          allowed_(plan.capacity * actions_),
          children_(plan.capacity * actions_),
          rowLogReward_(plan.capacity),
          child_(1, plan.stateSize),
          logP_(plan.capacity, actions_),
          cumulative_(plan.capacity, actions_),
          saved_(plan.capacity, actions_ + 2),
          logBack_(plan.capacity, exit_),
          back_(plan.capacity, exit_) {}

    bool hasFixedLength() const override { return rules_->traits.fixedLength; }
    bool learnsBackward() const override { return !rules_->traits.singleParent; }
    Index actionSize() const override { return 0; }
    void readAction(Index trajectory, Index step, float* out) const override {
        *out = static_cast<float>(actionAt(trajectory, step));
    }

    void begin(const gfn::Draws& draws) override {
        std::fill_n(slots_.data(), slotCount_, Index{-1});
        std::fill_n(child_.data, child_.cols, rules_->traits.initialValue);
        frontier_ = {};
        for (Index b = 0; b < batchSize_; ++b) {
            active_[b] = b;
            rowAt(b, 0) = b == 0 || !merges_ ? addRow(-1, b, 0, draws) : 0;
        }
        activeCount_ = batchSize_;
    }

    void advance(Index step, Matrix output, const gfn::Draws& draws) override {
        const bool forced = isForced(step);
        if (!forced) computePolicies(output);
        const Scope scope("fused::sample_and_step");
        frontier_.begin = frontier_.end;
        forEach({0, activeCount_}, 12, [&](Index i) {
            const Index b = active_[i];
            actionAt(b, step) = forced ? exit_ : choose(rowAt(b, step), draws.uniform(b, step));
            logPf_[b][step] = forced ? 0 : logP_[rowAt(b, step)][actionAt(b, step)];
        });
        Index going = 0;
        for (Index i = 0; i < activeCount_; ++i) {
            const Index b = active_[i];
            const Index row = rowAt(b, step);
            const Index action = actionAt(b, step);
            if (plan().objective.debug) check(forced ? Matrix() : output, row, action, step, b);
            if (action == exit_) {
                lengths_[b] = step + 1;
                continue;
            }
            Index& child = children_[(row * actions_) + action];
            if (child < 0) {
                std::copy_n(states_[row], child_.cols, child_.data);
                rules_->step(child_.data, action);
                child = merges_ && learnsBackward() ? findOrAddRow(row, draws) : addRow(row, b, step + 1, draws);
            }
            rowAt(b, step + 1) = child;
            active_[going++] = b;
        }
        activeCount_ = going;
    }

    void score(const HeadTables& outputs) override {
        if (outputs.backward) computeBackwardPolicies(outputs.backward);
        {
            const NamedScope part("reward");
            const Scope scope("fused::reward");
            for (Index b = 0; b < batchSize_; ++b) setLogReward(b, logRewardOf(rowAt(b, lengths_[b] - 1)));
        }
        const Scope scope("fused::score");
        const bool modified = plan().objective.loss == gfn::Loss::ModifiedDb;
        for (Index b = 0; b < batchSize_; ++b) {
            const Index last = lengths_[b] - 1;
            for (Index t = 0; t < last && outputs.backward; ++t)
                logPb_[b][t] = logBack_[rowAt(b, t + 1)][actionAt(b, t)];
            logPb_[b][last] = 0;

            for (Index t = 0; t <= last && modified; ++t) {
                logExit_[b][t] = logP_[rowAt(b, t)][exit_];
                stateLogReward_[b][t] = logRewardOf(rowAt(b, t));
            }
        }
        scoreFlows(outputs.flow);
    }

    void backward(const ScoreGradients& from, const HeadTables& /*outputs*/, const HeadTables& to) override {
        const Scope scope("fused::categorical_backward");
        const Range all{0, rowCount()};
        const bool modified = plan().objective.loss == gfn::Loss::ModifiedDb;
        addUp(to.forward, [&](Index b, Index t, double* row) {
            if (t + 1 < lengths_[b] || !hasFixedLength()) row[actionAt(b, t)] += from.logPf[b][t];
            if (modified) row[exit_] += from.logExit[b][t];
        });
        addUp(to.backward, [&](Index b, Index t, double* row) {
            if (t > 0) row[actionAt(b, t - 1)] -= from.logPf[b][t - 1];
        });
        forEach(all, 2 * static_cast<double>(actions_), [&](Index row) {
            if (row < decidedRows_) rules_->forwardPolicyBackward(saved_[row], to.forward[row]);
            if (to.backward) softmaxBackward(back_[row], exit_, to.backward[row]);
        });
        backwardFlows(from.logF, to.flow);
    }

private:
    Index& actionAt(Index trajectory, Index step) const { return taken_[(step * batchSize_) + trajectory]; }
    bool* allowedAt(Index row) const { return &allowed_[row * actions_]; }

    /// Adds `child_` to the frontier. Its dropout is that of the given trajectory and step.
    Index addRow(Index parent, Index trajectory, Index step, const gfn::Draws& draws) {
        const Index row = frontier_.end++;
        std::copy_n(child_.data, child_.cols, states_[row]);
        parents_[row] = parent;
        rowLogReward_[row] = std::numeric_limits<float>::quiet_NaN();
        std::fill_n(&children_[row * actions_], actions_, Index{-1});
        for (Index lane = 0; lane < noise_.cols; ++lane) noise_[row][lane] = draws.uniform(trajectory, step, lane + 1);
        return row;
    }

    /// Looks `child_` up among the frontier's rows. Slots that name earlier rows count as empty.
    Index findOrAddRow(Index parent, const gfn::Draws& draws) {
        std::uint64_t hash = 0;
        for (Index i = 0; i < child_.cols; ++i)
            hash = (hash + std::bit_cast<std::uint32_t>(child_.data[i]) + 1) * 0x9E3779B97F4A7C15U;
        for (auto slot = static_cast<Index>(hash >> 33U);; ++slot) {
            Index& row = slots_[slot & (slotCount_ - 1)];
            if (row < frontier_.begin) return row = addRow(parent, 0, 0, draws);
            if (std::equal(child_.data, child_.data + child_.cols, states_[row])) return row;
        }
    }

    void computePolicies(Matrix output) {
        const Scope scope("fused::categorical");
        const auto epsilon = static_cast<float>(plan().objective.epsilon);
        forEach(frontier_, 12 * static_cast<double>(actions_), [&](Index row) {
            rules_->forwardMask(states_[row], allowedAt(row));
            rules_->forwardPolicy(output[row], allowedAt(row), epsilon, logP_[row], cumulative_[row], saved_[row]);
            std::partial_sum(cumulative_[row], cumulative_[row] + actions_, cumulative_[row]);
        });
        decidedRows_ = frontier_.end;
    }

    void computeBackwardPolicies(Matrix output) const {
        const Scope scope("fused::categorical");
        forEach({0, rowCount()}, 10 * static_cast<double>(actions_), [&](Index row) {
            rules_->backwardMask(states_[row], allowedAt(row));
            maskedSoftmax(output[row], allowedAt(row), exit_, logBack_[row], back_[row]);
        });
    }

    /// As in eager mode, NaN logits give the first allowed action, so that the trajectory ends and the loss tells.
    Index choose(Index row, float uniform) const {
        const float* cumulative = cumulative_[row];
        const float threshold = uniform * cumulative[exit_];
        if (std::isnan(threshold)) return std::find(allowedAt(row), allowedAt(row) + exit_, true) - allowedAt(row);
        Index action = 0;
        for (Index a = 0; a < exit_; ++a) action += cumulative[a] <= threshold ? 1 : 0;
        return action;
    }

    void check(Matrix output, Index row, Index action, Index step, Index trajectory) const {
        if (output) requireFinite(output, row, step, trajectory);
        rules_->forwardMask(states_[row], allowedAt(row));
        if (!allowedAt(row)[action]) throw gfn::DebugError(gfn::kIllegalAction, step, trajectory);
    }

    float logRewardOf(Index row) const {
        if (std::isnan(rowLogReward_[row])) rowLogReward_[row] = static_cast<float>(rules_->logReward(states_[row]));
        return rowLogReward_[row];
    }

    std::unique_ptr<DiscreteRules> rules_;
    Index actions_;
    Index exit_;
    Index batchSize_;
    bool merges_;  ///< With dropout, equal states have different outputs.
    Index slotCount_;
    Buffer<Index> slots_;
    Buffer<Index> active_;
    Index activeCount_ = 0;
    Index decidedRows_ = 0;  ///< The rows before this one had a choice.
    Buffer<Index> taken_;
    Buffer<bool> allowed_;
    Buffer<Index> children_;
    Buffer<float> rowLogReward_;
    Table child_;
    Table logP_;
    Table cumulative_;
    Table saved_;
    Table logBack_;
    Table back_;
};

}  // namespace

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan) {
    return std::make_unique<DiscreteRollout>(std::move(rules), plan);
}

}  // namespace gfnprof::fused
