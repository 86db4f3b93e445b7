#pragma once

#include "backends/backend.h"
#include "process/child.h"

namespace gfnprof {

/// The file in a run's folder that has the last of what its script has printed.
inline constexpr const char* kScriptOutputFile = "output.txt";

/// Runs a user's script in a child. It has no checkpoints and no evaluations, and keeps its own cores.
std::unique_ptr<Session> openScript(process::Command command, const config::Case& toRun, const std::atomic<bool>& stop,
                                    EventSink sink);

}  // namespace gfnprof
