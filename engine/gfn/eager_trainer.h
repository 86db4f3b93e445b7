#pragma once

#include <functional>
#include <optional>

#include "gfn/losses.h"
#include "gfn/optimizer.h"
#include "gfn/replay.h"
#include "gfn/trainer.h"

namespace gfnprof::gfn {

using LossFunction = std::function<at::Tensor(const Scores&, const at::Tensor& logZ, const Objective&)>;

using Sampler = std::function<Trajectories(const Sampling&)>;

Gradients gradientsOf(const Parameters& parameters);

/// ATen operators and autograd: the reference that every compiled mode is checked against.
class EagerTrainer : public Trainer {
public:
    /// Without a sampler, it samples on the calling thread.
    explicit EagerTrainer(Model& model, LossFunction lossFunction = loss, Sampler sampler = {});

    void sample(std::int64_t iteration) override { follow(iteration, {}); }
    /// As `sample`, but takes the given B×T actions.
    void follow(std::int64_t iteration, const at::Tensor& actions);
    void replay(std::int64_t iteration, bool addsBatch) override;
    void computeLoss() override;
    void backward() override;
    void update() override;
    IterationResult result() override;
    at::Tensor actions() const override { return batch_.padded(batch_.actions); }
    Gradients gradients() const override { return gradientsOf(model_->parameters()); }
    TrainingState state() override;
    void restore(const TrainingState& state) override;

private:
    Model* model_;
    LossFunction lossFunction_;
    Sampler sampler_;
    Optimizer optimizer_;
    std::optional<ReplayBuffer> buffer_;
    Trajectories batch_;
    at::Tensor loss_;
    at::Tensor batchLogZ_;
    std::int64_t rowsBefore_ = 0;
};

}  // namespace gfnprof::gfn
