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

/// Row 0 is the initial state. After that each step adds one row per trajectory.
class GaussianRollout : public Rollout {
public:
    GaussianRollout(std::unique_ptr<GaussianRules> rules, const RolloutPlan& plan)
        : Rollout(plan),
          rules_(std::move(rules)),
          dim_(plan.stateSize - 1),
          batchSize_(plan.objective.batchSize),
          moves_(plan.maxSteps - 1),
          nanosPerMove_(20 + (10 * static_cast<double>(dim_))),
          taken_(plan.capacity * dim_),
          forward_(plan.capacity, dim_),
          backward_(plan.capacity, dim_) {
        parents_[0] = -1;
        for (Index b = 0; b < batchSize_; ++b) {
            lengths_[b] = plan.maxSteps;
            for (Index t = 1; t <= moves_; ++t) {
                rowAt(b, t) = childOf(b, t - 1);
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
        const float clock = static_cast<float>(step + 1) / static_cast<float>(rules_->traits.ticksPerUnit);
        forEach({0, batchSize_}, 2 * nanosPerMove_, [&](Index b) {
            const Index row = parentOf(b, step);
            const Index child = childOf(b, step);
            float* move = moveTo(child);
            const float* mean = forward_.mean(child);
            const float deviation = rules_->forwardPolicy(output[row], forward_.mean(child));
            draws.normals(b, step, {move, static_cast<std::size_t>(dim_)});
            for (Index i = 0; i < dim_; ++i) {
                move[i] = mean[i] + (deviation * move[i]);
                states_[child][i] = states_[row][i] + move[i];
            }
            states_[child][dim_] = clock;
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

    void score(const HeadTables& outputs) override {
        {
            const NamedScope part("reward");
            const Scope scope("fused::reward");
            forEach({0, batchSize_}, 2 * nanosPerMove_,
                    [&](Index b) { setLogReward(b, rules_->logReward(states_[rowAt(b, moves_)])); });
        }
        const Scope scope("fused::score");
        parallelFor({0, batchSize_}, nanosPerMove_ * static_cast<double>(rowCount()), 1, [&](Range part) {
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
        scoreFlows(outputs.flow);
    }

    void backward(const ScoreGradients& from, const HeadTables& outputs, const HeadTables& to) override {
        const Scope scope("fused::gaussian_backward");
        const auto throughForward = [&](Index b, Index t) {
            const Index row = parentOf(b, t);
            forward_.backward(*rules_, childOf(b, t), from.logPf[b][t], outputs.forward[row], to.forward[row]);
        };
        std::fill_n(to.forward[0], to.forward.cols, 0.0F);
        for (Index b = 0; b < batchSize_; ++b) throughForward(b, 0);
        if (to.backward) to.backward[Range{0, 1 + batchSize_}].zero();
        forEach({1, moves_}, nanosPerMove_ * static_cast<double>(batchSize_), [&](Index t) {
            to.forward[Range{parentOf(0, t), childOf(0, t)}].zero();
            if (to.backward) to.backward[Range{childOf(0, t), childOf(0, t + 1)}].zero();
            for (Index b = 0; b < batchSize_; ++b) {
                throughForward(b, t);
                const Index child = childOf(b, t);
                if (to.backward)
                    backward_.backward(*rules_, child, -from.logPf[b][t], outputs.backward[child], to.backward[child]);
            }
        });
        to.forward[Range{rowCount() - batchSize_, rowCount()}].zero();
        backwardFlows(from.logF, to.flow);
    }

private:
    Index childOf(Index trajectory, Index step) const { return 1 + (step * batchSize_) + trajectory; }
    Index parentOf(Index trajectory, Index step) const { return step == 0 ? 0 : childOf(trajectory, step - 1); }
    float* moveTo(Index child) const { return &taken_[child * dim_]; }

    std::unique_ptr<GaussianRules> rules_;
    Index dim_;
    Index batchSize_;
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
