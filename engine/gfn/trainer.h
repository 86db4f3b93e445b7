#pragma once

#include <ATen/core/Tensor.h>

#include <limits>
#include <map>
#include <string>

namespace gfnprof::gfn {

struct IterationResult {
    double loss = 0;
    std::int64_t transitions = 0;  ///< Of all trajectories in the loss, replayed ones included.
    std::int64_t rows = 0;         ///< States passed forward through a network, summed over networks.
    double batchLogZ = std::numeric_limits<double>::quiet_NaN();  ///< The estimate of log_variance.
};

using Gradients = std::map<std::string, at::Tensor>;

/// Each parameter by its name, what Adam has of it by that name after one of these prefixes, and any replay buffer.
using TrainingState = std::map<std::string, at::Tensor>;
inline constexpr const char* kMeanPrefix = "adam.exp_avg.";
inline constexpr const char* kMeanSquarePrefix = "adam.exp_avg_sq.";
inline constexpr const char* kStepsPrefix = "adam.step.";
inline constexpr const char* kReplayActions = "replay.actions";
inline constexpr const char* kReplayLengths = "replay.lengths";

/// Trains a model in one compile mode. An iteration is `sample`, `replay`, `computeLoss`, `backward`, `update` and
/// `result`.
class Trainer {
public:
    virtual ~Trainer() = default;

    /// False if the iteration is one piece, whose phases cannot be timed apart.
    virtual bool hasPhases() const { return true; }
    /// The number of threads that it has chosen for whole iterations, or 0 if it leaves that to each operator.
    virtual std::int64_t kernelThreads() const { return 0; }
    virtual void sample(std::int64_t iteration) = 0;
    /// Joins trajectories from the replay buffer, if there is one, to the batch. The batch is first added to the
    /// buffer, unless it must leave no trace.
    virtual void replay(std::int64_t iteration, bool addsBatch) = 0;
    virtual void computeLoss() = 0;
    virtual void backward() = 0;
    /// Clips the gradients and takes an Adam step.
    virtual void update() = 0;
    /// Takes the place of `update` after a batch that must leave no trace. The next iteration costs what it would have.
    virtual void skipUpdate() {}
    /// Reads the loss back to the host. Valid from `computeLoss` on.
    virtual IterationResult result() = 0;

    /// Brings the model's own tensors up to date, for a trainer that works on a copy.
    virtual void publishWeights() {}
    /// The last batch's actions as a table with a row per trajectory, replayed ones last. Valid from `replay` on.
    virtual at::Tensor actions() const = 0;
    /// By parameter name, between `backward` and `update`. A parameter that is left out has a zero gradient.
    virtual Gradients gradients() const = 0;

    /// Between iterations. Training may change the tensors.
    virtual TrainingState state() = 0;
    /// Takes the names and shapes that `state` gives.
    virtual void restore(const TrainingState& state) = 0;
};

}  // namespace gfnprof::gfn
