#pragma once

// Runs a list of cases into the library. The window and the command line both use it.

#include <atomic>
#include <functional>
#include <vector>

#include "sweep/active_case.h"

namespace gfnprof {

struct SweepHooks {
    SweepListener listener;
    /// Gets the whole record, even if the library could not keep it. Positions are in the order of the cases.
    std::function<void(Run, std::size_t position)> onRunEnded;
    /// Is called between rounds, and before new cases begin, where it may clear `stop` to go on after a skip.
    std::function<void(bool isNewCase)> waitWhilePaused;
    Trackers* trackers = nullptr;
};

/// Runs the cases on the calling thread, a repeat of one group at a time. A case that fails or is skipped is recorded
/// with its reason, and the rest still run. Setting `stop` ends the cases that are under way and drops those not yet
/// begun. A case whose id is in the library is resumed, unless it is done. Says whether the sweep came to its end.
bool runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks = {});

}  // namespace gfnprof
