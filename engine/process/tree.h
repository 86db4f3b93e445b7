#pragma once

#include <sys/types.h>

#include <functional>

namespace gfnprof::process {

/// Visits each process below `root`, parents first, whatever session or group it has moved to.
void forEachDescendant(pid_t root, const std::function<void(pid_t)>& visit);

}  // namespace gfnprof::process
