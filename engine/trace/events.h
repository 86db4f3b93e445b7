#pragma once

// From the bytes of a Chrome trace to its events, a buffer at a time.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/repairs.h"

namespace gfnprof::trace {

struct Limits {
    std::int64_t bytes = 16'000'000'000;  ///< After decompression.
    std::int64_t events = 50'000'000;
    std::size_t eventBytes = 64'000'000;  ///< Of one event, or of anything between two.
    std::size_t bufferBytes = 256'000;    ///< Read at a time.
};

/// The fields that matter, as text. One that is absent is empty.
struct RawEvent {
    std::string_view phase;
    std::string_view category;
    std::string_view name;
    std::string_view pid;
    std::string_view tid;
    std::string_view start;
    std::string_view duration;
    // Under "args":
    std::string_view externalId;
    std::string_view correlation;
    std::string_view sequence;
    std::string_view forwardThread;
    std::string_view shapes;
    std::string_view values;
    std::string_view stack;
    std::string_view module;
    std::string_view bytes;
    std::string_view totalBytes;
    std::string_view deviceType;
    std::string_view deviceId;
    std::string_view label;
};

/// Fills up to `size` bytes and returns how many. 0 is the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// An event's texts are valid only during the call. Throws TraceError.
void readEvents(const ByteSource& source, const Limits& limits, Repairs& repairs,
                const std::function<void(const RawEvent&)>& take);

}  // namespace gfnprof::trace
