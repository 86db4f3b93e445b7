#pragma once

// From the bytes of a Chrome trace to its events, a buffer at a time.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/header.h"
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
    std::string_view types;
    std::string_view stack;
    std::string_view module;
    std::string_view bytes;
    std::string_view totalBytes;
    std::string_view deviceType;
    std::string_view deviceId;
    std::string_view label;
    std::string_view blocksPerSm;
    std::string_view occupancy;
    std::string_view processGroup;
};

/// Fills up to `size` bytes and returns how many. 0 is the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// Takes the documents of a file, one after another.
class DocumentSink {
public:
    virtual ~DocumentSink() = default;
    /// Those of the document that is being read.
    virtual Repairs& repairs() = 0;
    /// The event's texts are valid only during the call.
    virtual void add(const RawEvent& event) = 0;
    virtual void endDocument(const Header& header) = 0;
};

/// Throws TraceError, and NotATrace if the file has no events to begin with.
void readEvents(const ByteSource& source, const Limits& limits, DocumentSink& sink);

}  // namespace gfnprof::trace
