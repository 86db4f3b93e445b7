#pragma once

#include <span>

#include "config/request.h"
#include "record/run.h"

namespace gfnprof {

/// Says how long the cases will take, such as "about 2 min", from the most similar of the earlier runs on this host, or
/// else roughly from their sizes. It is empty for a script that has never run and has no limit on its time.
std::string describeDuration(const std::vector<config::Case>& cases, std::span<const Run* const> earlier);

}  // namespace gfnprof
