#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "trace/events.h"
#include "trace/trace.h"

namespace gfnprof::trace {

/// Gets the share that has been read, from 0 to 1. It may throw, which ends the reading.
using ReadProgress = std::function<void(double)>;

/// Reads Chrome traces, plain or gzipped, as one. Throws TraceError, which names the file and the cause.
Trace readTrace(std::span<const std::filesystem::path> files, const ReadProgress& progress = {},
                const Limits& limits = {});
/// Throws std::runtime_error.
void gzipFile(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace gfnprof::trace
