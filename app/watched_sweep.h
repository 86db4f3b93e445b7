#pragma once

#include <atomic>
#include <vector>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof::app {

/// Runs the cases into the library, with a progress bar if that is wanted and stderr is a terminal. `onDone` gets the
/// runs in the order of the cases and whether the sweep came to its end, and only then are their trackers waited for.
void runWatched(const std::vector<config::Case>& cases, const Library& library, const std::atomic<bool>& stop,
                bool withBar, const std::function<void(const std::vector<Run>&, bool cameToEnd)>& onDone);

}  // namespace gfnprof::app
