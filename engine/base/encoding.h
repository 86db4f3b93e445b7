#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gfnprof {

/// Of UTF-8, UTF-16 or UTF-32 text that starts with a byte-order mark or with ASCII. Empty if it is damaged.
std::optional<std::string> toUtf8(std::string bytes);

/// "line 3: <cause>", for the line that has this byte.
std::string atLineOf(std::string_view text, std::size_t position, const std::string& cause);

}  // namespace gfnprof
