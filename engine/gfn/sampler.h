#pragma once

#include <vector>

#include "gfn/draws.h"
#include "gfn/model.h"

namespace gfnprof::gfn {

/// A batch of B trajectories as N rows, one per visited state. The first B rows are the initial states.
struct Trajectories {
    std::int64_t batchSize = 0;
    std::int64_t steps = 0;  ///< T: no trajectory has more actions.
    at::Tensor states;
    at::Tensor actions;  ///< Taken in each state.
    at::Tensor slots;    ///< Each row's place in a B×T table: trajectory·T + step.
    at::Tensor parents;  ///< For each row after the first B, the row before it.
    at::Tensor lengths;  ///< The number of actions of each trajectory, exit included.
    at::Tensor terminalStates;
    at::Tensor alive;  ///< False for rows that only fill a fixed shape. Undefined if there are none.
    at::Tensor logPf;  ///< From sampling, with its autograd graph, if the workload keeps it.
    at::Tensor logF;   ///< Likewise, if P_F's network has the head.

    /// Per-row values as a B×T table, with zeros elsewhere.
    at::Tensor padded(const at::Tensor& values) const;
    /// Likewise for a value per row after the first B, each put in its parent's place.
    at::Tensor paddedAtParents(const at::Tensor& values) const;
    /// The rows after the first B. Undefined stays undefined.
    at::Tensor children(const at::Tensor& rows) const { return rows.defined() ? rows.slice(0, batchSize) : rows; }
    /// For each of those, the action that led to it.
    at::Tensor incomingActions() const;
};

struct Sampling {
    std::int64_t batchSize = 0;
    Draws draws;
    /// Training explores, drops out, runs the debug checks and keeps log-probabilities. Evaluation does none of these.
    bool training = true;
    /// B×T actions to take instead of sampling any.
    at::Tensor forced;
    /// The number of the first trajectory, where this is a share of a larger batch.
    std::int64_t first = 0;
};

/// The random numbers of one step, a row per trajectory: first those of the action, then those of dropout.
at::Tensor drawNoise(const Policy& policy, const Sampling& sampling, std::int64_t step);

/// What P_F does with the unfinished trajectories at one step.
struct Decision {
    Outputs outputs;
    at::Tensor actions;
    at::Tensor logPf;  ///< Defined only if it is kept.
};

/// The noise is all that `drawNoise` gives. Takes `forced` actions if they are defined.
Decision decide(Policy& policy, bool training, const Inputs& inputs, const at::Tensor& forced = {});

/// Collects the rows of a batch, step by step.
class StepLog {
public:
    void add(const at::Tensor& states, const Decision& decision);
    /// Gives the sizes, states, actions and what was kept. The rest is for the sampler to fill in.
    Trajectories join(std::int64_t batchSize) const;

private:
    std::vector<at::Tensor> states_;
    std::vector<at::Tensor> actions_;
    std::vector<at::Tensor> logPf_;
    std::vector<at::Tensor> logF_;
};

/// Only unfinished trajectories pass through P_F.
Trajectories sampleTrajectories(Policy& policy, const Sampling& sampling);

/// Makes of the shares of a batch what sampling it at once would have given. Workloads that keep their
/// log-probabilities get them by passing the states through the model again, step by step.
Trajectories joinShares(Model& model, const Sampling& sampling, const std::vector<Trajectories>& shares);

}  // namespace gfnprof::gfn
