#pragma once

#include <string>
#include <string_view>

namespace gfnprof::utf8 {

/// Each byte that is not part of valid UTF-8 becomes U+FFFD.
std::u32string decode(std::string_view text);
/// Half of a surrogate pair becomes U+FFFD.
std::string encode(std::u32string_view characters);
/// Makes the text valid as `decode` does, and says whether that changed it.
bool mend(std::string& text);
/// The number of columns that the text takes in a terminal.
std::size_t width(std::string_view text);

/// Turns into spaces the control characters, the line breaks and the characters that force a direction of writing.
std::string withoutControls(std::string_view text);
/// Puts a left-to-right mark after each passage in a script such as Hebrew, and before one that begins the text.
/// Without those, the numbers that follow it would change places.
std::string keptLeftToRight(std::string_view text);

/// Converts from the encoding that a byte-order mark names. Bytes without a mark are taken to be UTF-8 already. Throws
/// std::runtime_error for damaged text, unless it is only the start of a file, which may end anywhere.
std::string fromFile(std::string bytes, bool isWhole = true);

}  // namespace gfnprof::utf8
