#pragma once

// Runs a list of cases into the library. The window and the command line both use it.

#include <atomic>
#include <functional>
#include <vector>

#include "backends/backend.h"
#include "config/request.h"
#include "record/library.h"

namespace gfnprof {

/// Gets each event after the journal has it. Every `Started` is followed by its `Finished` before the next one.
using SweepListener = std::function<void(const Event&)>;

/// Runs the cases in order on the calling thread. A case that fails or is skipped is recorded with its reason, and the
/// rest still run. Setting `stop` ends the current case at its next iteration and drops those not yet begun.
/// `beforeCase` may wait, and may clear `stop` to go on with the next case.
void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepListener& listener,
              const std::function<void()>& beforeCase = {});

}  // namespace gfnprof
