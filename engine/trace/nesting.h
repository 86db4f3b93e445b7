#pragma once

#include "trace/trace.h"

namespace gfnprof::trace {

/// Orders a track's spans and gives each its parent. Afterwards no two calls of a thread overlap unless one holds the
/// other, and they cover the time that they covered before.
void nest(Track& track, Repairs& repairs);

}  // namespace gfnprof::trace
