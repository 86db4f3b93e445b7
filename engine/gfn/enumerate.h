#pragma once

#include <optional>

#include "gfn/model.h"

namespace gfnprof::gfn {

/// Beyond either limit the states are not enumerated.
inline constexpr double kMaxEnumeratedStates = 1 << 20;
inline constexpr double kMaxEnumeratedActions = 1 << 25;

/// Every terminal state. The tensors are on the CPU, in double precision.
struct Terminals {
    at::Tensor probability;  ///< That P_F, without exploration, ends there.
    at::Tensor logReward;    ///< Clipped, as in training.
    at::Tensor chartCell;    ///< As `Workload::project` gives it.
};

/// The number of states that `enumerateTerminals` would visit, or nothing if it cannot.
std::optional<double> enumerableStates(const Workload& workload);

/// Pushes probability from the initial state through P_F, level by level. The workload must be enumerable.
Terminals enumerateTerminals(Model& model);

/// What the model takes log Z to be: the parameter, log F(s_0), or log R(s_0) − log P_F(exit | s_0).
double learnedLogZ(Model& model);

}  // namespace gfnprof::gfn
