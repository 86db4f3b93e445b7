#pragma once

#include "gfn/sampler.h"

namespace gfnprof::gfn {

/// All that a loss knows of a batch. Tables are B×T, and hold zeros past a trajectory's end.
struct Scores {
    at::Tensor lengths;         ///< B
    at::Tensor logReward;       ///< B; clipped
    at::Tensor logPf;           ///< log P_F(a_t | s_t), exit included
    at::Tensor logPb;           ///< log P_B(s_t | s_{t+1}), and 0 at the exit
    at::Tensor logF;            ///< log F(s_t), for db and subtb; for fm, the log of the flow out of s_t
    at::Tensor logExit;         ///< log P_F(exit | s_t), for modified_db
    at::Tensor stateLogReward;  ///< log R(s_t), for modified_db
    at::Tensor logInflow;       ///< The log of the flow into s_t, for fm and t > 0

    /// A table that is true at the steps t < T_b + `offset` of each trajectory b, and has `columns` columns.
    at::Tensor stepsBefore(std::int64_t offset, std::int64_t columns) const;
    /// log R(x) + Σ log P_B − Σ log P_F, which is log Z on every trajectory once training has converged.
    at::Tensor logZEstimates() const;
    /// A table with each trajectory's value at its exit step, and zeros elsewhere.
    at::Tensor atExit(const at::Tensor& perTrajectory) const;
};

/// Runs the networks that the loss needs on all visited states at once.
Scores score(Model& model, const Trajectories& batch);

}  // namespace gfnprof::gfn
