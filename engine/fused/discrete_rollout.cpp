#include "fused/discrete_rollout.h"

#include <numeric>
#include <utility>

#include "fused/parallel.h"
#include "fused/state_index.h"
#include "gfn/debug_error.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// A trajectory at a step. The visits of a row form a list, which ends with a negative trajectory.
struct Visit {
    std::int32_t trajectory = -1;
    std::int32_t step = 0;
};

/// What is known of the state in a row.
struct Node {
    Visit lastVisit;
    float logReward = std::numeric_limits<float>::quiet_NaN();  ///< Is computed when it is first needed.
    DiscreteRules::Policy forward;
    Softmax backward;  ///< Of P_B, or for fm of the flows into the state.
    Range edgesIn;     ///< For fm.
};

struct Edge {
    Index parent = 0;
    Index action = 0;
};

class DiscreteRollout : public Rollout {
public:
    DiscreteRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan)
        : Rollout(plan),
          rules_(std::move(rules)),
          actions_(rules_->traits.actions),
          exit_(actions_ - 1),
          batchSize_(plan.objective.batchSize),
          trainedSize_(plan.objective.trainedSize()),
          maxVisited_(std::min(plan.capacity, trainedSize_ * plan.maxSteps)),
          merges_(plan.dropoutDraws == 0),
          index_(states_),
          active_(trainedSize_),
          taken_(trainedSize_ * plan.maxSteps),
          earlierVisits_(trainedSize_ * plan.maxSteps),
          nodes_(maxVisited_),
          allowed_(maxVisited_ * roundUp(actions_, kMaxLanes)),
          children_(maxVisited_ * actions_),
          edges_(plan.objective.matchesFlows() ? maxVisited_ * plan.maxParents : 0),
          sums_(maxVisited_ * 2 * actions_),
          scratch_(1, plan.stateSize),
          cumulative_(batchSize_, actions_),
          forwardP_(maxVisited_, actions_ + 2),
          backwardP_(maxVisited_, exit_) {}

    bool hasFixedLength() const override { return rules_->traits.fixedLength; }
    bool learnsBackward() const override { return !rules_->traits.singleParent; }
    Index actionSize() const override { return 0; }
    void readAction(Index trajectory, Index step, float* out) const override {
        *out = static_cast<float>(actionAt(trajectory, step));
    }

    void begin(const gfn::Draws& draws) override {
        index_.clear();
        frontier_ = {};
        start({0, batchSize_}, draws);
    }

    void advance(Index step, Matrix output, const gfn::Draws& draws) override {
        const bool forced = isForced(step);
        if (!forced) computePolicies(output, frontier_);
        const Scope scope("fused::sample_and_step");
        forEach({0, activeCount_}, 12, [&](Index i) {
            const Index b = active_[i];
            actionAt(b, step) = forced ? exit_ : choose(rowAt(b, step), draws.uniform(b, step));
        });
        for (Index i = 0; i < activeCount_ && plan().objective.debug; ++i)
            check(forced ? Matrix() : output, active_[i], step);
        takeActions(step, draws);
    }

    void follow(const float* const* actions, const gfn::Draws& draws) override {
        const Scope scope("fused::follow");
        start({batchSize_, trainedSize_}, draws);
        for (Index step = 0; activeCount_ > 0; ++step) {
            for (Index i = 0; i < activeCount_; ++i)
                actionAt(active_[i], step) = static_cast<Index>(actions[active_[i] - batchSize_][step]);
            takeActions(step, draws);
        }
    }

    void addUnvisitedRows() override {
        if (!plan().objective.matchesFlows()) return;
        const Scope scope("fused::find_parents");
        Index edgeCount = 0;
        for (Index row = 1; row < visitedRows_; ++row) {
            const Index first = edgeCount;
            if (learnsBackward()) {
                rules_->backwardMask(states_[row], allowedAt(row));
                for (Index action = 0; action < exit_; ++action) {
                    if (allowedAt(row)[action]) edges_[edgeCount++] = {parentOf(row, action), action};
                }
            } else {
                const Visit visit = nodes_[row].lastVisit;
                edges_[edgeCount++] = {parents_[row], actionAt(visit.trajectory, visit.step - 1)};
            }
            nodes_[row].edgesIn = {first, edgeCount};
        }
    }

    void score(const HeadTables& outputs) override {
        if (plan().needsPolicyAfterSampling()) computePolicies(outputs.forward, {decidedRows_, visitedRows_});
        if (outputs.backward) computeBackwardPolicies(outputs.backward);
        if (plan().objective.matchesFlows()) computeInflows(outputs.forward);
        const bool modified = plan().objective.loss == gfn::Loss::ModifiedDb;
        {
            const NamedScope part("reward");
            const Scope scope("fused::reward");
            for (Index b = 0; b < trainedSize_; ++b) setLogReward(b, logRewardOf(rowAt(b, lengths_[b] - 1)));
            for (Index row = 0; row < visitedRows_ && modified; ++row) logRewardOf(row);
        }
        const Scope scope("fused::score");
        forEach({0, trainedSize_}, 4 * static_cast<double>(visitCount_) / static_cast<double>(trainedSize_),
                [&](Index b) { scoreTrajectory(b, outputs); });
    }

    void backward(const ScoreGradients& from, const HeadTables& outputs, const HeadTables& to) override {
        const Scope scope("fused::categorical_backward");
        const double nanosEach =
            static_cast<double>(actions_) + (5 * static_cast<double>(visitCount_) / static_cast<double>(visitedRows_));
        forEach({0, visitedRows_}, nanosEach, [&](Index row) { backwardRow(row, from, to); });
        if (!plan().objective.matchesFlows()) return;
        to.forward[Range{visitedRows_, rowCount()}].zero();
        forEach({1, visitedRows_}, nanosEach,
                [&](Index row) { backwardInflow(row, from.logInflow, outputs.forward, to.forward); });
    }

private:
    Index& actionAt(Index trajectory, Index step) const { return taken_[(step * trainedSize_) + trajectory]; }
    Visit& visitBefore(Visit visit) const { return earlierVisits_[(visit.step * trainedSize_) + visit.trajectory]; }
    bool* allowedAt(Index row) const { return &allowed_[row * roundUp(actions_, kMaxLanes)]; }

    /// Puts the trajectories into the initial state, and makes them the active ones.
    void start(Range trajectories, const gfn::Draws& draws) {
        if (trajectories.begin == 0) visitCount_ = 0;
        std::fill_n(scratch_.data, scratch_.cols, rules_->traits.initialValue);
        const auto add = [&](Index b) { return addVisitedRow(-1, b, 0, draws); };
        const Index shared = merges_ ? index_.findOrAdd(scratch_.data, [&] { return add(0); }) : -1;
        activeCount_ = 0;
        for (Index b = trajectories.begin; b < trajectories.end; ++b) {
            active_[activeCount_++] = b;
            enter(b, 0, merges_ ? shared : add(b));
        }
    }

    void enter(Index trajectory, Index step, Index row) {
        rowAt(trajectory, step) = row;
        const Visit visit{static_cast<std::int32_t>(trajectory), static_cast<std::int32_t>(step)};
        visitBefore(visit) = std::exchange(nodes_[row].lastVisit, visit);
        ++visitCount_;
    }

    /// The states that no trajectory has been in become the frontier.
    void takeActions(Index step, const gfn::Draws& draws) {
        frontier_.begin = frontier_.end;
        Index going = 0;
        for (Index i = 0; i < activeCount_; ++i) {
            const Index b = active_[i];
            const Index row = rowAt(b, step);
            const Index action = actionAt(b, step);
            if (action == exit_) {
                lengths_[b] = step + 1;
                continue;
            }
            std::int32_t& child = children_[(row * actions_) + action];
            if (child == 0) {
                std::copy_n(states_[row], scratch_.cols, scratch_.data);
                rules_->step(scratch_.data, action);
                const auto add = [&] { return addVisitedRow(row, b, step + 1, draws); };
                child = static_cast<std::int32_t>(merges_ && learnsBackward() ? index_.findOrAdd(scratch_.data, add)
                                                                              : add());
            }
            enter(b, step + 1, child);
            active_[going++] = b;
        }
        activeCount_ = going;
    }

    /// Adds the state in `scratch_`.
    Index addRow(Index parent) {
        const Index row = frontier_.end++;
        std::copy_n(scratch_.data, scratch_.cols, states_[row]);
        parents_[row] = parent;
        return row;
    }

    /// Its dropout is that of the given trajectory and step.
    Index addVisitedRow(Index parent, Index trajectory, Index step, const gfn::Draws& draws) {
        const Index row = addRow(parent);
        visitedRows_ = row + 1;
        nodes_[row] = {.forward = {forwardP_[row]}};
        std::fill_n(&children_[row * actions_], actions_, 0);
        for (Index lane = 0; lane < noise_.cols; ++lane) noise_[row][lane] = draws.uniform(trajectory, step, lane + 1);
        return row;
    }

    Index parentOf(Index row, Index action) {
        std::copy_n(states_[row], scratch_.cols, scratch_.data);
        rules_->undo(scratch_.data, action);
        return index_.findOrAdd(scratch_.data, [&] { return addRow(row); });
    }

    void computePolicies(Matrix output, Range rows) {
        const Scope scope("fused::categorical");
        const auto epsilon = static_cast<float>(plan().objective.epsilon);
        for (Index first = rows.begin; first < rows.end; first += batchSize_) {
            forEach({first, std::min(rows.end, first + batchSize_)}, 30 + (2 * static_cast<double>(actions_)),
                    [&](Index row) {
                        float* cumulative = cumulative_[row - first];
                        rules_->forwardMask(states_[row], allowedAt(row));
                        rules_->forwardPolicy(output[row], allowedAt(row), epsilon, cumulative, nodes_[row].forward);
                        std::partial_sum(cumulative, cumulative + actions_, cumulative);
                    });
        }
        decidedRows_ = rows.end;
    }

    void computeBackwardPolicies(Matrix output) const {
        const Scope scope("fused::categorical");
        forEach({0, visitedRows_}, 30 + static_cast<double>(actions_), [&](Index row) {
            rules_->backwardMask(states_[row], allowedAt(row));
            nodes_[row].backward = maskedSoftmax(output[row], allowedAt(row), exit_, backwardP_[row]);
        });
    }

    void computeInflows(Matrix output) const {
        const Scope scope("fused::inflows");
        forEach({1, visitedRows_}, 5 * static_cast<double>(plan().maxParents), [&](Index row) {
            const Range edges = nodes_[row].edgesIn;
            float largest = -std::numeric_limits<float>::infinity();
            for (Index e = edges.begin; e < edges.end; ++e) largest = std::max(largest, logFlowOf(edges_[e], output));
            float total = 0;
            for (Index e = edges.begin; e < edges.end; ++e) total += std::exp(logFlowOf(edges_[e], output) - largest);
            nodes_[row].backward = {largest, std::log(total)};
        });
    }

    static float logFlowOf(Edge edge, Matrix output) { return output[edge.parent][edge.action]; }

    /// As in eager mode, NaN logits give the first allowed action, so that the trajectory ends and the loss tells.
    Index choose(Index row, float uniform) const {
        const float* cumulative = cumulative_[row - frontier_.begin];
        const float threshold = uniform * cumulative[exit_];
        if (std::isnan(threshold)) return std::find(allowedAt(row), allowedAt(row) + exit_, true) - allowedAt(row);
        std::int32_t action = 0;
        for (Index a = 0; a < exit_; ++a) action += cumulative[a] <= threshold ? 1 : 0;
        return action;
    }

    void check(Matrix output, Index trajectory, Index step) const {
        const Index row = rowAt(trajectory, step);
        if (output) requireFinite(output, row, step, trajectory);
        rules_->forwardMask(states_[row], allowedAt(row));
        if (!allowedAt(row)[actionAt(trajectory, step)]) throw gfn::DebugError(gfn::kIllegalAction, step, trajectory);
    }

    float logRewardOf(Index row) const {
        float& logReward = nodes_[row].logReward;
        if (std::isnan(logReward)) logReward = static_cast<float>(rules_->logReward(states_[row]));
        return logReward;
    }

    void scoreTrajectory(Index b, const HeadTables& outputs) const {
        const gfn::Loss loss = plan().objective.loss;
        const Index last = lengths_[b] - 1;
        for (Index t = 0; t <= last; ++t) {
            const Index row = rowAt(b, t);
            const Node& node = nodes_[row];
            logPf_[b][t] =
                t == last && hasFixedLength() ? 0 : rules_->logPf(outputs.forward[row], node.forward, actionAt(b, t));
            if (outputs.backward && t > 0)
                logPb_[b][t - 1] = node.backward.logProbability(outputs.backward[row][actionAt(b, t - 1)]);
            if (outputs.flow) logF_[b][t] = outputs.flow[row][0];
            if (loss == gfn::Loss::ModifiedDb) {
                logExit_[b][t] = rules_->logPf(outputs.forward[row], node.forward, exit_);
                stateLogReward_[b][t] = node.logReward;
            } else if (loss == gfn::Loss::FlowMatching) {
                logF_[b][t] = node.forward.factors[0].logSum();
                logInflow_[b][t] = node.backward.logSum();
            }
        }
        logPb_[b][last] = 0;
    }

    /// The sums over a row's visits of the gradients of log P_F, log P_B and log F.
    struct Totals {
        double forward = 0;
        double backward = 0;
        double flow = 0;
    };

    /// Also adds each visit's gradients to its actions' entries. `backward` is null without P_B.
    template <typename Number>
    Totals addVisits(Index row, const ScoreGradients& from, Number* forward, Number* backward) const {
        const gfn::Objective& objective = plan().objective;
        const Index forcedStep = hasFixedLength() ? plan().maxSteps - 1 : -1;
        Totals totals;
        for (Visit visit = nodes_[row].lastVisit; visit.trajectory >= 0; visit = visitBefore(visit)) {
            const auto [b, t] = visit;
            if (t != forcedStep) {
                forward[actionAt(b, t)] += from.logPf[b][t];
                totals.forward += from.logPf[b][t];
            }
            if (objective.loss == gfn::Loss::ModifiedDb) {
                forward[exit_] += from.logExit[b][t];
                totals.forward += from.logExit[b][t];
            }
            if (backward != nullptr && t > 0) {
                backward[actionAt(b, t - 1)] -= from.logPf[b][t - 1];
                totals.backward -= from.logPf[b][t - 1];
            }
            if (objective.hasLogF() || objective.matchesFlows()) totals.flow += from.logF[b][t];
        }
        return totals;
    }

    void backwardRow(Index row, const ScoreGradients& from, const HeadTables& to) const {
        float* forward = to.forward[row];
        float* backward = to.backward ? to.backward[row] : nullptr;
        std::fill_n(forward, to.forward.cols, 0.0F);
        if (to.backward) std::fill_n(backward, exit_, 0.0F);
        Totals totals;
        if (visitBefore(nodes_[row].lastVisit).trajectory < 0) {
            totals = addVisits(row, from, forward, backward);
        } else {
            // Thousands of trajectories may share a row, and their terms mostly cancel afterwards, so float32 sums
            // would be off by over 1e-4.
            double* sums = &sums_[row * 2 * actions_];
            std::fill_n(sums, 2 * actions_, 0.0);
            totals = addVisits(row, from, sums, to.backward ? sums + actions_ : nullptr);
            std::copy_n(sums, actions_, forward);
            if (to.backward) std::copy_n(sums + actions_, exit_, backward);
        }
        // The gradient of the log of the flow out of a state is P_F.
        if (plan().objective.matchesFlows()) totals.forward -= totals.flow;
        if (row < decidedRows_)
            rules_->forwardPolicyBackward(nodes_[row].forward, static_cast<float>(totals.forward), forward);
        if (to.backward) softmaxBackward(backwardP_[row], exit_, static_cast<float>(totals.backward), backward);
        if (to.flow) to.flow[row][0] = static_cast<float>(totals.flow);
    }

    /// An edge leads to one state, so no two rows add to the same entry.
    void backwardInflow(Index row, Matrix from, Matrix output, Matrix to) const {
        const Node& node = nodes_[row];
        double total = 0;
        for (Visit visit = node.lastVisit; visit.trajectory >= 0; visit = visitBefore(visit))
            total += from[visit.trajectory][visit.step];
        for (Index e = node.edgesIn.begin; e < node.edgesIn.end; ++e) {
            const float share = std::exp(node.backward.logProbability(logFlowOf(edges_[e], output)));
            to[edges_[e].parent][edges_[e].action] += static_cast<float>(total) * share;
        }
    }

    std::unique_ptr<DiscreteRules> rules_;
    Index actions_;
    Index exit_;
    Index batchSize_;
    Index trainedSize_;
    Index maxVisited_;
    bool merges_;  ///< With dropout, equal states have different outputs.
    StateIndex index_;
    Buffer<Index> active_;
    Index activeCount_ = 0;
    Index decidedRows_ = 0;  ///< The rows before this one have their P_F.
    Index visitedRows_ = 0;  ///< Later rows are only parents of these.
    Index visitCount_ = 0;
    Buffer<Index> taken_;
    Buffer<Visit> earlierVisits_;
    Buffer<Node> nodes_;
    Buffer<bool> allowed_;
    Buffer<std::int32_t> children_;  ///< For each row and action, or 0 if no trajectory has taken it.
    Buffer<Edge> edges_;
    Buffer<double> sums_;
    Table scratch_;
    Table cumulative_;  ///< Of the sampling probabilities, for each row of the frontier.
    Table forwardP_;
    Table backwardP_;
};

}  // namespace

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<DiscreteRules> rules, const RolloutPlan& plan) {
    return std::make_unique<DiscreteRollout>(std::move(rules), plan);
}

}  // namespace gfnprof::fused
