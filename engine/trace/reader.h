#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "trace/events.h"
#include "trace/job.h"

namespace gfnprof::trace {

/// Gets the share that has been read, from 0 to 1. It may throw, which ends the reading.
using ReadProgress = std::function<void(double)>;

/// Reads Chrome traces from files, archives and folders. Throws TraceError, which names the file and the cause.
Job readJob(std::span<const std::filesystem::path> paths, const ReadProgress& progress = {}, const Limits& limits = {});
/// The same for the files of one process.
Trace readTrace(std::span<const std::filesystem::path> files);
/// Throws std::runtime_error.
void gzipFile(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace gfnprof::trace
