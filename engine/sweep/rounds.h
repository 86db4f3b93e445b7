#pragma once

#include <functional>
#include <vector>

#include "sweep/active_case.h"

namespace gfnprof {

/// Trains cases that have the same numbers of iterations. In a round, each makes the same iterations, in an order that
/// `seed` decides. One that has been resumed behind the others catches up first. `mayGoOn` is asked after each round.
void playRounds(const std::vector<ActiveCase*>& cases, std::uint32_t seed, const std::function<bool()>& mayGoOn);

}  // namespace gfnprof
