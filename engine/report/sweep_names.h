#pragma once

// What was started together, and what to call it.

#include <map>
#include <span>
#include <string>

#include "record/run.h"

namespace gfnprof {

/// Is equal for the runs of one sweep. Another program's runs have none, and go by their file or else their day.
std::string sweepKey(const Run& run);

/// Names the sweep of each run, by its key: by its owner's name for it, its file, its run id or its local time. No two
/// have the same name.
std::map<std::string, std::string> sweepNames(std::span<const Run* const> runs);

/// Gives a time in UTC, such as a run's start, in local time as "2026-01-31 13:00:00". It is empty if that is no time.
std::string localTime(const std::string& utc);

}  // namespace gfnprof
