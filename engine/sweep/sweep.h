#pragma once

// Runs a list of cases into the library. The window and the command line both use it.

#include <atomic>
#include <functional>
#include <vector>

#include "backends/backend.h"
#include "config/request.h"
#include "library/library.h"
#include "trackers/trackers.h"

namespace gfnprof {

/// Gets each event after the journal has it. Every `Started` is followed by its `Finished` before the next one.
using SweepListener = std::function<void(const Event&)>;

struct SweepHooks {
    SweepListener listener;
    std::function<void()> beforeCase;  ///< May wait, and may clear `stop` to go on with the next case.
    Trackers* trackers = nullptr;
};

/// Runs the cases in order on the calling thread. A case that fails or is skipped is recorded with its reason, and the
/// rest still run. Setting `stop` ends the current case at its next iteration and drops those not yet begun.
/// If a case's id is in the library, the listener first gets that run's events, and then it is resumed unless it is
/// done.
void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks);

}  // namespace gfnprof
