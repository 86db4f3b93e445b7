#pragma once

// The frozen cases of a job array. Like a sweep file, it never names a Python.

#include <filesystem>
#include <vector>

#include "config/request.h"

namespace gfnprof {

/// For each index of the array, the cases that its task runs in order.
using Tasks = std::vector<std::vector<config::Case>>;

/// Both throw FileError.
void writeManifest(const std::filesystem::path& path, const Tasks& tasks);
Tasks readManifest(const std::filesystem::path& path);

}  // namespace gfnprof
