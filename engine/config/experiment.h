#pragma once

// Settings that say how a run is named, kept and reported, and have no effect on its result.

#include <string>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

std::vector<Option> experimentOptions();
std::vector<Option> trackerOptions();

/// Throws UsageError unless the word can name a folder on any file system, and be typed as an argument.
void requireRunId(const std::string& id);

}  // namespace gfnprof::config
