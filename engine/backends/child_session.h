#pragma once

// A session in a child process. The child gets each call as a line of JSON on stdin, writes the call's events, and then
// a `done` event. docs/building.md lists the commands.

#include "backends/backend.h"
#include "process/child.h"

namespace gfnprof {

/// Whatever goes wrong with the child fails the case, which keeps the events so far and the end of its output.
std::unique_ptr<Session> openInChild(process::Command command, const config::Case& toRun, const std::atomic<bool>& stop,
                                     EventSink sink);

/// The child's side. It opens the case in this process, and obeys until stdin ends.
void serveSession(Backend& backend, const std::filesystem::path& folder, const std::atomic<bool>& stop);

}  // namespace gfnprof
