#pragma once

// Events as lines of JSON, the form in which journals hold them.

#include <optional>
#include <string>
#include <string_view>

#include "record/events.h"

namespace gfnprof {

inline constexpr int kEventsVersion = 1;

/// The line ends in a line feed.
std::string encodeEvent(const Event& event);

/// Gives nothing for a kind of event that this version does not know. Throws std::runtime_error for a malformed line.
std::optional<Event> decodeEvent(std::string_view line);

}  // namespace gfnprof
