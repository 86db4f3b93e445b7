#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gfnprof::trace {

/// What a document says beside its events.
struct Header {
    std::optional<std::int64_t> rank;
    std::int64_t worldSize = 0;
    std::int64_t baseTimeNs = 0;                     ///< Its events' times count from this.
    std::map<std::string, std::string> deviceNames;  ///< By the device's number.

    /// Takes a member of the document, with its value as it is written. Most are of no use.
    void take(std::string_view key, std::string_view value);
};

}  // namespace gfnprof::trace
