#pragma once

#include <memory>

#include "config/request.h"
#include "gfn/model.h"
#include "gfn/trainer.h"
#include "library/tensor_file.h"
#include "record/events.h"

namespace gfnprof::workers {
class RolloutWorkers;
}

namespace gfnprof::native {

/// The trainer of the model's compile mode on its device. It samples through `workers`, if there are any.
std::unique_ptr<gfn::Trainer> trainerFor(gfn::Model& model, std::shared_ptr<workers::RolloutWorkers> workers);
/// Returns null if the case samples inline.
std::shared_ptr<workers::RolloutWorkers> workersFor(gfn::Model& model, const Values& settings);

/// A model in training from its seed, with the clock around each iteration.
class Training {
public:
    Training(const config::Case& toRun, c10::Device device);

    /// It lacks the error against eager, which the session adds.
    const Prepared& prepared() const { return prepared_; }
    c10::Device device() const { return device_; }
    Iteration iterate(std::int64_t index);
    /// An iteration that is one piece cannot be made without its update.
    bool canPrime() const { return trainer_->hasPhases(); }
    /// Refills the caches and branch predictors that another case has used, and leaves the state as it is. Iteration
    /// `next` follows.
    void prime(std::int64_t next);
    /// Brings the weights of the model up to date first.
    gfn::Model& currentModel();
    /// Adds what the workers did in the last iteration, if there are any.
    void addWorkerActivity(WorkerTotals& totals) const;

    /// The weights, the optimiser and the replay buffer. The random state is the seed and the iteration's index.
    TensorFile state();
    /// Throws if the file is of another model.
    void restore(const TensorFile& file);

private:
    c10::Device device_;
    Prepared prepared_;
    std::unique_ptr<gfn::Model> model_;
    std::shared_ptr<workers::RolloutWorkers> workers_;
    std::unique_ptr<gfn::Trainer> trainer_;
    double lastMs_ = 0;
};

}  // namespace gfnprof::native
