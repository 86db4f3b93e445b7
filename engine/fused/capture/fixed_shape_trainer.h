#pragma once

#include <memory>
#include <optional>

#include "fused/capture/recorder.h"
#include "gfn/optimizer.h"
#include "gfn/replay.h"
#include "gfn/scores.h"
#include "gfn/trainer.h"

namespace gfnprof::fused {

/// Compile mode `step` on a GPU: a whole iteration as one recording. Every trajectory takes the greatest number of
/// steps, and those after its exit are masked, so no shape depends on the data and nothing is read back until the end.
class FixedShapeTrainer : public gfn::Trainer {
public:
    FixedShapeTrainer(gfn::Model& model, std::unique_ptr<Recorder> recorder);

    bool hasPhases() const override { return false; }
    /// Runs the whole iteration.
    void sample(std::int64_t iteration) override;
    void replay(std::int64_t /*iteration*/, bool /*addsBatch*/) override {}
    void computeLoss() override {}
    void backward() override {}
    void update() override {}
    gfn::IterationResult result() override;
    at::Tensor actions() const override { return batch_.padded(batch_.actions); }
    gfn::Gradients gradients() const override;
    gfn::TrainingState state() override;
    void restore(const gfn::TrainingState& state) override;

private:
    void loadNoise(std::int64_t iteration);
    void sampleAllSteps();
    void iterate();

    std::unique_ptr<Recorder> recorder_;
    gfn::Model* model_;
    gfn::Optimizer optimizer_;
    std::optional<gfn::ReplayBuffer> buffer_;
    at::Tensor noise_;
    gfn::Trajectories batch_;
    gfn::Scores scores_;
    at::Tensor finiteOutputs_;  ///< Per sampled trajectory and step, with debug on.
    at::Tensor legalActions_;
    at::Tensor clipFactor_;
    at::Tensor totals_;  ///< The loss, the transitions sampled and trained on, and log_variance's log Z.
    std::int64_t rows_ = 0;
    Work recording_;
};

}  // namespace gfnprof::fused
