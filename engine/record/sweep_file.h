#pragma once

// A request for runs, from a file or from an earlier run. Neither may name a Python, since opening a file must never
// choose a program to execute. Either may name a script, which the caller must have the user confirm.

#include <filesystem>

#include "config/request.h"
#include "record/run.h"

namespace gfnprof {

/// Both throw FileError, which names the file, the key and the cause.
void writeSweepFile(const std::filesystem::path& path, const config::Request& request);
config::Request readSweepFile(const std::filesystem::path& path);
bool looksLikeSweepFile(const std::filesystem::path& path);

/// Asks for the same case once. Throws config::UsageError for another program's run, or an option that is unknown here.
config::Request requestFor(const Run& run);

}  // namespace gfnprof
