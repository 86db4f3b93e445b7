#include "fused/step.h"

#include <cmath>
#include <utility>

#include "fused/nets/factored_gradient.h"
#include "gfn/debug_error.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// Rows go through all layers of a network in equal blocks of at most this many, which stay in the cache meanwhile.
constexpr Index kBlockRows = FactoredGradient::kMaxRows;

Range blockOf(Range rows, Index index, Index count) {
    return {rows.begin + (rows.size() * index / count), rows.begin + (rows.size() * (index + 1) / count)};
}

Index blockCount(Range rows) {
    return (rows.size() + kBlockRows - 1) / kBlockRows;
}

void forwardInBlocks(Network& network, const StateRows& input, Range rows, gfn::Heads heads) {
    for (Index index = 0, count = blockCount(rows); index < count; ++index)
        network.forward(input, blockOf(rows, index, count), heads);
}

/// From the last, since a row's children come after it.
void backwardInBlocks(Network& network, const StateRows& input, Range rows, gfn::Heads heads) {
    const Index count = blockCount(rows);
    for (Index index = count; index-- > 0;) network.backward(input, blockOf(rows, index, count), heads);
}

}  // namespace

Step::Step(const RolloutPlan& plan, std::unique_ptr<Rollout> rollout, const std::vector<gfn::NetworkSpec>& specs)
    : objective_(plan.objective),
      rollout_(std::move(rollout)),
      buffer_(*rollout_),
      members_(makeMembers(specs, plan.capacity)),
      logZ_(objective_.hasLogZ() ? &weights_.vector("log_z", 1, gfn::Rate::LogZ) : nullptr),
      adam_(weights_, objective_),
      lossKernel_(objective_, plan.maxSteps),
      logPfGradient_(objective_.trainedSize(), plan.maxSteps),
      flowGradient_(objective_.trainedSize(), plan.maxSteps),
      inflowGradient_(objective_.trainedSize(), plan.maxSteps),
      scoreGradients_{logPfGradient_, flowGradient_, flowGradient_, logZ_ != nullptr ? logZ_->gradient.data : nullptr,
                      inflowGradient_} {}

std::vector<Step::Member> Step::makeMembers(const std::vector<gfn::NetworkSpec>& specs, Index capacity) {
    std::vector<Member> members;
    for (const gfn::NetworkSpec& spec : specs) {
        const gfn::Heads heads = spec.among({true, rollout_->learnsBackward(), true});
        const Network& network =
            *members.emplace_back(Member{spec.name, makeNetwork({spec, heads, capacity}, weights_), heads}).network;
        for (const gfn::Head head : gfn::kHeads) {
            if (!heads[head]) continue;
            outputs_[head] = network.outputs[head];
            outputGradients_[head] = network.gradients[head];
        }
    }
    return members;
}

void Step::sample(Index iteration) {
    const gfn::Draws draws(objective_.seed, gfn::Stream::Training, iteration);
    for (Member& member : members_) member.rows = {};
    Member& policy = members_.front();
    rollout_->begin(draws);
    for (Index step = 0; rollout_->frontier().size() > 0; ++step) {
        if (!rollout_->isForced(step)) {
            const NamedScope scope("policy");
            const ModuleScope module(policy.name);
            forwardInBlocks(*policy.network, rollout_->rows(), rollout_->frontier(), {.forward = true});
            policy.rows.end = rollout_->rowCount();
        }
        const NamedScope scope("environment step");
        rollout_->advance(step, outputs_.forward, draws);
    }
}

void Step::replay(Index iteration, bool addsBatch) const {
    if (objective_.replaySize == 0) return;
    if (addsBatch) buffer_.add(iteration);
    buffer_.extend(iteration);
}

void Step::computeLoss() {
    rollout_->addUnvisitedRows();
    // P_B and log F are needed in every state, even where P_F had no choice.
    for (Member& member : members_) {
        const gfn::Heads others{false, member.heads.backward, member.heads.flow};
        const gfn::Heads ofRest = rollout_->plan().needsPolicyAfterSampling() ? member.heads : others;
        if (!any(ofRest)) continue;
        const NamedScope scope("forward");
        const ModuleScope module(member.name);
        const Range rest{member.rows.end, rollout_->rowCount()};
        if (member.rows.size() > 0) member.network->addHeads(member.rows, others);
        forwardInBlocks(*member.network, rollout_->rows(), rest, ofRest);
        member.rows.end = rest.end;
    }
    rollout_->score(outputs_);
    loss_ = lossKernel_(rollout_->scores(), logZ_ != nullptr ? *logZ_->value.data : 0, scoreGradients_);
    if (objective_.debug) checkScores();
}

void Step::backward() {
    rollout_->backward(scoreGradients_, outputs_, outputGradients_);
    for (const Member& member : members_) {
        const ModuleScope module(member.name);
        backwardInBlocks(*member.network, rollout_->rows(), member.rows, member.heads);
    }
}

Index Step::rowsEvaluated() const {
    Index total = 0;
    for (const Member& member : members_) total += member.rows.size();
    return total;
}

void Step::checkScores() const {
    const Scope scope("fused::debug_checks");
    const Scores scores = rollout_->scores();
    const auto requireFinite = [&](Matrix table, const char* problem) {
        for (Index b = 0; b < table.rows; ++b) {
            for (Index t = 0; t < scores.lengths[b]; ++t) {
                if (!std::isfinite(table[b][t])) throw gfn::DebugError(problem, t, b);
            }
        }
    };
    requireFinite(scores.logPf, gfn::kBadLogPf);
    requireFinite(scores.logPb, gfn::kBadLogPb);
    if (objective_.hasLogF() || objective_.matchesFlows()) requireFinite(scores.logF, gfn::kBadLogF);
    if (objective_.matchesFlows()) requireFinite(scores.logInflow, gfn::kBadLogF);
    if (objective_.loss == gfn::Loss::ModifiedDb) {
        requireFinite(scores.logExit, gfn::kBadLogPf);
        requireFinite(scores.stateLogReward, gfn::kBadLogReward);
    }
    for (Index b = 0; b < objective_.trainedSize(); ++b) {
        if (!std::isfinite(scores.logReward[b])) throw gfn::DebugError(gfn::kBadLogReward, scores.lengths[b] - 1, b);
    }
    if (objective_.loss == gfn::Loss::SubTb && std::abs(lossKernel_.weightSum(scores) - 1) > gfn::kWeightTolerance) {
        throw gfn::DebugError(gfn::kBadWeights);
    }
}

}  // namespace gfnprof::fused
