#pragma once

// Runs a list of cases into the library. The window and the command line both use it.

#include <atomic>
#include <functional>
#include <vector>

#include "sweep/active_case.h"

namespace gfnprof {

struct SweepHooks {
    SweepListener listener;
    std::function<void(Run)> onRunEnded;  ///< Gets the whole record, even if the library could not keep it.
    /// Is called between iterations, and before each case, where it may clear `stop` to go on after a skip.
    std::function<void(bool isNewCase)> waitWhilePaused;
    Trackers* trackers = nullptr;
};

/// Runs the cases in order on the calling thread. A case that fails or is skipped is recorded with its reason, and the
/// rest still run. Setting `stop` ends the current case between iterations and drops those not yet begun. A case whose
/// id is in the library is resumed, unless it is done.
void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks = {});

}  // namespace gfnprof
