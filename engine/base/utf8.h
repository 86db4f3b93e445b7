#pragma once

#include <string>

namespace gfnprof::trace {

/// Replaces each byte that is not part of valid UTF-8 by U+FFFD. Says whether there was any.
bool mendUtf8(std::string& text);

void appendUtf8(std::string& text, char32_t code);

}  // namespace gfnprof::trace
