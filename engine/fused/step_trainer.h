#pragma once

#include <ATen/Parallel.h>

#include "fused/parallel.h"
#include "fused/step.h"
#include "gfn/model.h"
#include "gfn/trainer.h"

namespace gfnprof::fused {

RolloutPlan planRollout(const gfn::Model& model);

/// Compile mode `step` on the CPU. It trains a copy of the model's weights.
class StepTrainer : public gfn::Trainer {
public:
    explicit StepTrainer(gfn::Model& model);

    std::int64_t kernelThreads() const override { return shared_ ? at::get_num_threads() : 1; }
    void sample(std::int64_t iteration) override;
    void replay(std::int64_t iteration, bool addsBatch) override { step_.replay(iteration, addsBatch); }
    void computeLoss() override {
        withTeamIf(shared_, [&] { step_.computeLoss(); });
    }
    void backward() override {
        withTeamIf(shared_, [&] { step_.backward(); });
    }
    void update() override {
        withTeamIf(shared_, [&] { step_.update(); });
    }
    void skipUpdate() override {
        withTeamIf(shared_, [&] { step_.adam().skipStep(); });
    }
    gfn::IterationResult result() override;
    void publishWeights() override;
    at::Tensor actions() const override;
    gfn::Gradients gradients() const override;
    gfn::TrainingState state() override;
    void restore(const gfn::TrainingState& state) override;

private:
    /// Those of the first so many trajectories.
    std::int64_t transitions(Index trajectories) const;
    /// A table that is shaped like a weight, in the shape of its parameter.
    at::Tensor asParameter(const Weight& weight, Matrix table) const;

    gfn::Model* model_;
    bool shared_;
    Step step_;
};

}  // namespace gfnprof::fused
