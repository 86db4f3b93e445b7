#include "fused/gaussian_rollout.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "fused/parallel.h"
#include "gfn/debug_error.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

/// The density of the move that led to each row, as the move's standard scores and the standard deviation.
class MoveDensities {
public:
    MoveDensities(Index capacity, Index dim) : dim_(dim), scores_(capacity * dim), deviations_(capacity) {}

    /// Where the policy writes the mean, before `logDensity`.
    float* mean(Index row) const { return &scores_[row * dim_]; }

    float logDensity(Index row, const float* move, float deviation) const {
        float* z = mean(row);
        float squares = 0;
        for (Index i = 0; i < dim_; ++i) {
            z[i] = (move[i] - z[i]) / deviation;
            squares += z[i] * z[i];
        }
        deviations_[row] = deviation;
        constexpr float rootTwoPi = std::numbers::sqrt2_v<float> / std::numbers::inv_sqrtpi_v<float>;
        return (-squares / 2) - (static_cast<float>(dim_) * std::log(rootTwoPi * deviation));
    }

    /// From the gradient of the log density, once per row.
    void backward(const GaussianRules& rules, Index row, float gradient, const float* output,
                  float* outputGradient) const {
        float* z = mean(row);
        const float scale = gradient / deviations_[row];
        float squares = 0;
        for (Index i = 0; i < dim_; ++i) {
            squares += z[i] * z[i];
            z[i] *= scale;
        }
        rules.addOutputGradient(output, z, scale * (squares - static_cast<float>(dim_)), outputGradient);
    }

private:
    Index dim_;
    Buffer<float> scores_;
    Buffer<float> deviations_;
};

/// Row 0 is the initial state. After that each step adds one row per sampled trajectory, and then each step
/// of the replay one per replayed trajectory.
class GaussianRollout : public Rollout {
public:
    GaussianRollout(std::unique_ptr<GaussianRules> rules, const RolloutPlan& plan)
        : Rollout(plan),
          rules_(std::move(rules)),
          dim_(plan.stateSize - 1),
          batchSize_(plan.objective.batchSize),
          trainedSize_(plan.objective.trainedSize()),
          moves_(plan.maxSteps - 1),
          nanosPerMove_(20 + (10 * static_cast<double>(dim_))),
          taken_(plan.capacity * dim_),
          forward_(plan.capacity, dim_),
          backward_(plan.capacity, dim_) {
        parents_[0] = -1;
        for (Index b = 0; b < trainedSize_; ++b) {
            lengths_[b] = plan.maxSteps;
            const bool isSampled = b < batchSize_;
            const Index first = 1 + b + (isSampled ? 0 : (moves_ - 1) * batchSize_);
            for (Index t = 1; t <= moves_; ++t) {
                rowAt(b, t) = first + ((t - 1) * (isSampled ? batchSize_ : plan.objective.replaySize));
                parents_[rowAt(b, t)] = rowAt(b, t - 1);
            }
        }
    }

    bool hasFixedLength() const override { return true; }
    bool learnsBackward() const override { return rules_->traits.learnsBackward; }
    Index actionSize() const override { return dim_; }
    void readAction(Index trajectory, Index step, float* out) const override {
        if (step < moves_) std::copy_n(moveTo(childOf(trajectory, step)), dim_, out);
    }

    void begin(const gfn::Draws& /*draws*/) override { frontier_ = {0, 1}; }

    void advance(Index step, Matrix output, const gfn::Draws& draws) override {
        frontier_.begin = frontier_.end;
        if (isForced(step)) return;
        const Scope scope("fused::gaussian_step");
        frontier_.end += batchSize_;
        forEach({0, batchSize_}, 2 * nanosPerMove_, [&](Index b) {
            const Index row = parentOf(b, step);
            const Index child = childOf(b, step);
            float* move = moveTo(child);
            const float* mean = forward_.mean(child);
            const float deviation = rules_->forwardPolicy(output[row], forward_.mean(child));
            draws.normals(b, step, {move, static_cast<std::size_t>(dim_)});
            for (Index i = 0; i < dim_; ++i) move[i] = mean[i] + (deviation * move[i]);
            makeChild(b, step);
            logPf_[b][step] = forward_.logDensity(child, move, deviation);
        });
        for (Index b = 0; b < batchSize_ && plan().objective.debug; ++b) {
            requireFinite(output, parentOf(b, step), step, b);
            const float* move = moveTo(childOf(b, step));
            if (!std::all_of(move, move + dim_, [](float value) { return std::isfinite(value); })) {
                throw gfn::DebugError(gfn::kIllegalAction, step, b);
            }
        }
    }

    void follow(const float* const* actions, const gfn::Draws& /*draws*/) override {
        const Scope scope("fused::follow");
        for (Index b = batchSize_; b < trainedSize_; ++b) {
            for (Index t = 0; t < moves_; ++t) {
                std::copy_n(actions[b - batchSize_] + (t * dim_), dim_, moveTo(childOf(b, t)));
                makeChild(b, t);
            }
        }
        frontier_.begin = frontier_.end = 1 + (moves_ * trainedSize_);
    }

    void score(const HeadTables& outputs) override {
        {
            const NamedScope part("reward");
            const Scope scope("fused::reward");
            forEach({0, trainedSize_}, 2 * nanosPerMove_,
                    [&](Index b) { setLogReward(b, rules_->logReward(states_[rowAt(b, moves_)])); });
        }
        const Scope scope("fused::score");
        forEach({batchSize_, trainedSize_}, nanosPerMove_ * static_cast<double>(moves_), [&](Index b) {
            for (Index t = 0; t < moves_; ++t) {
                const Index child = childOf(b, t);
                const float deviation = rules_->forwardPolicy(outputs.forward[parentOf(b, t)], forward_.mean(child));
                logPf_[b][t] = forward_.logDensity(child, moveTo(child), deviation);
            }
        });
        parallelFor({0, trainedSize_}, nanosPerMove_ * static_cast<double>(rowCount()), 1, [&](Range part) {
            for (Index t = 1; t < moves_; ++t) {
                for (Index b = part.begin; b < part.end; ++b) {
                    const Index child = childOf(b, t);
                    const float* output = outputs.backward ? outputs.backward[child] : nullptr;
                    const float deviation =
                        rules_->backwardPolicy(states_[child], t + 1, output, backward_.mean(child));
                    logPb_[b][t] = backward_.logDensity(child, moveTo(child), deviation);
                }
            }
        });
        for (Index b = 0; b < trainedSize_ && outputs.flow; ++b) {
            for (Index t = 0; t <= moves_; ++t) logF_[b][t] = outputs.flow[rowAt(b, t)][0];
        }
    }

    void backward(const ScoreGradients& from, const HeadTables& outputs, const HeadTables& to) override {
        const Scope scope("fused::gaussian_backward");
        const auto clear = [&](Index row) {
            std::fill_n(to.forward[row], to.forward.cols, 0.0F);
            if (to.backward) std::fill_n(to.backward[row], to.backward.cols, 0.0F);
        };
        const auto throughForward = [&](Index b, Index t) {
            const Index row = parentOf(b, t);
            forward_.backward(*rules_, childOf(b, t), from.logPf[b][t], outputs.forward[row], to.forward[row]);
        };
        clear(0);
        // The terms of the row that all trajectories share mostly cancel, so float32 would lose their sum.
        double firstFlow = 0;
        for (Index b = 0; b < trainedSize_; ++b) {
            throughForward(b, 0);
            if (to.flow) firstFlow += from.logF[b][0];
        }
        if (to.flow) to.flow[0][0] = static_cast<float>(firstFlow);
        forEach({1, moves_ + 1}, nanosPerMove_ * static_cast<double>(trainedSize_), [&](Index t) {
            for (Index b = 0; b < trainedSize_; ++b) {
                const Index row = rowAt(b, t);
                clear(row);
                if (t < moves_) throughForward(b, t);
                if (to.backward && t > 1)
                    backward_.backward(*rules_, row, -from.logPf[b][t - 1], outputs.backward[row], to.backward[row]);
                if (to.flow) to.flow[row][0] = from.logF[b][t];
            }
        });
    }

private:
    Index childOf(Index trajectory, Index step) const { return rowAt(trajectory, step + 1); }
    Index parentOf(Index trajectory, Index step) const { return rowAt(trajectory, step); }
    /// Takes the move that is in its place.
    void makeChild(Index trajectory, Index step) const {
        const Index child = childOf(trajectory, step);
        for (Index i = 0; i < dim_; ++i) states_[child][i] = states_[parentOf(trajectory, step)][i] + moveTo(child)[i];
        states_[child][dim_] = static_cast<float>(step + 1) / static_cast<float>(rules_->traits.ticksPerUnit);
    }
    float* moveTo(Index child) const { return &taken_[child * dim_]; }

    std::unique_ptr<GaussianRules> rules_;
    Index dim_;
    Index batchSize_;
    Index trainedSize_;
    Index moves_;
    double nanosPerMove_;
    Buffer<float> taken_;
    MoveDensities forward_;
    MoveDensities backward_;
};

}  // namespace

std::unique_ptr<Rollout> makeRollout(std::unique_ptr<GaussianRules> rules, const RolloutPlan& plan) {
    return std::make_unique<GaussianRollout>(std::move(rules), plan);
}

}  // namespace gfnprof::fused
