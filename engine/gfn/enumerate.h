#pragma once

#include <functional>
#include <optional>

#include "gfn/model.h"

namespace gfnprof::gfn {

/// Beyond either limit the states are not enumerated.
inline constexpr double kMaxEnumeratedStates = 1 << 20;
inline constexpr double kMaxEnumeratedActions = 1 << 25;

/// A row for each terminal state, on the CPU.
struct TargetTable {
    at::Tensor logReward;  ///< Not clipped.
    at::Tensor chartCell;  ///< As `Workload::project` gives it.
};

/// The number of states that an enumeration would visit, or nothing if there can be none.
std::optional<double> enumerableStates(const Workload& workload);

// Both go through the states in the same order, `chunk` at a time. The workload must be enumerable. They call
// `mayGoOn` often, from any of their threads, and it throws to end them.

/// The workload must be on the CPU.
TargetTable enumerateTarget(
    const Workload& workload, std::int64_t chunk, std::int64_t threads, const std::function<void()>& mayGoOn = [] {});
/// That P_F, without exploration, ends in each terminal state. On the CPU, in double precision.
at::Tensor terminalProbabilities(Model& model, std::int64_t chunk, const std::function<void()>& mayGoOn = [] {});

/// What the model takes log Z to be: the parameter, log F(s_0), log R(s_0) − log P_F(exit | s_0), the flow out of
/// s_0, or the last batch's estimate.
double learnedLogZ(Model& model);

}  // namespace gfnprof::gfn
