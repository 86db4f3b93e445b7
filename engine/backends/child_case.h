#pragma once

// A case in a child process. The child reads the case from stdin as a `started` event, gets the run's folder as its
// last argument, and writes the other events.

#include "backends/backend.h"
#include "process/child.h"

namespace gfnprof {

/// Whatever goes wrong with the child fails the case, which keeps the events so far and the end of its output.
Finished runInChild(process::Command command, const config::Case& toRun, const std::atomic<bool>& stop,
                    const EventSink& sink);

/// The other side, which trains the case in this process.
void serveCase(Backend& backend, const std::filesystem::path& folder, const std::atomic<bool>& stop);

}  // namespace gfnprof
