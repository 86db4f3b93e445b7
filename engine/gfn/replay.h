#pragma once

#include "gfn/sampler.h"
#include "gfn/trainer.h"

namespace gfnprof::gfn {

/// The newest trajectories, with their states, on the model's device. Its tensors stay in place, and a batch of fixed
/// shape is never read back, so `add` and `extend` can be recorded.
class ReplayBuffer {
public:
    explicit ReplayBuffer(Model& model);

    /// Sets what the next `add` writes and the next `extend` reads.
    void chooseSlots(std::int64_t iteration);
    void add(const Trajectories& batch) const;
    /// The batch, followed by the drawn trajectories. Workloads that keep their log-probabilities get those of the
    /// drawn ones by passing their states through the model, step by step.
    Trajectories extend(const Trajectories& batch) const;

    /// Adds the actions and lengths, from which the states follow.
    void addTo(TrainingState& state) const;
    void restore(const TrainingState& state) const;

private:
    /// Gives log P_F, and log F if P_F's network has that head, as tables.
    Trajectories keptLogProbs(const at::Tensor& states, const at::Tensor& actions) const;

    Model* model_;
    // These have a row per slot and a column per step, with zeros past a trajectory's end.
    at::Tensor states_;
    at::Tensor actions_;
    at::Tensor lengths_;
    at::Tensor written_;
    at::Tensor drawn_;
    at::Tensor noise_;  ///< For each step, that of the drawn trajectories. Only dropout reads it.
};

}  // namespace gfnprof::gfn
