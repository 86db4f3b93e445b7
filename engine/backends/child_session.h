#pragma once

// A session in a child process. The child gets each call as a line of JSON on stdin, writes the call's events, and then
// a `done` event. docs/building.md lists the commands.

#include "backends/backend.h"
#include "process/child.h"

namespace gfnprof {

/// Starts the program that is to serve the case, with the case's folder as its last argument.
std::unique_ptr<process::Child> startChild(process::Command command, const config::Case& toRun);

/// Tells the child to load its libraries. The second call waits until it has, or has ended.
void beginLoading(process::Child& child, const config::Case& toRun);
void awaitLoading(process::Child& child, const std::atomic<bool>& stop);

/// Whatever goes wrong with the child fails the case, which keeps the events so far and the end of its output.
std::unique_ptr<Session> openInChild(std::unique_ptr<process::Child> child, const config::Case& toRun,
                                     const std::atomic<bool>& stop, EventSink sink);

/// The child's side. It opens the case in this process, and obeys until stdin ends.
void serveSession(Backend& backend, const std::filesystem::path& folder, const std::atomic<bool>& stop);

}  // namespace gfnprof
