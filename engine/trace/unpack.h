#pragma once

#include <functional>
#include <string>

#include "trace/events.h"

namespace gfnprof::trace {

/// `member` is the path in an archive, and empty for a file that is at most compressed.
using TakeUnpacked = std::function<void(const std::string& member, const ByteSource& contents)>;

/// Gives each plain file in what gzip, zstd, xz, bzip2, tar or zip have packed, in any layers, without storing it.
/// What is cut off just ends, and the result is false if that was between two files. Throws TraceError.
bool unpack(const ByteSource& source, const TakeUnpacked& take);

}  // namespace gfnprof::trace
