#include "base/utf8.h"

#include <array>
#include <string_view>
#include <utility>

namespace gfnprof::trace {
namespace {

/// Of the character at the start, or 0 if that is malformed, overlong, a surrogate or beyond Unicode.
std::size_t characterLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    const std::size_t length = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
    if (text.size() < length) return 0;
    char32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return 0;
        code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    return code < least.at(length) || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

}  // namespace

bool mendUtf8(std::string& text) {
    std::string mended;
    bool damaged = false;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t length = characterLength(rest);
        damaged = damaged || length == 0;
        mended += length == 0 ? "\uFFFD" : rest.substr(0, length);
        rest.remove_prefix(length == 0 ? 1 : length);
    }
    text = std::move(mended);
    return damaged;
}

void appendUtf8(std::string& text, char32_t code) {
    if (code >= 0xD800 && code < 0xE000) code = 0xFFFD;
    const unsigned more = static_cast<unsigned>(code >= 0x80) + static_cast<unsigned>(code >= 0x800) +
                          static_cast<unsigned>(code >= 0x10000);
    constexpr std::array<char32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(leads.at(more) | (code >> (6 * more)));
    for (unsigned left = more; left-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
}

}  // namespace gfnprof::trace
