#include "base/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

namespace gfnprof {
namespace {

/// Null for UTF-8.
const char* wideEncodingOf(std::string_view bytes) {
    std::string zeros(bytes.substr(0, 4));
    for (char& byte : zeros) byte = byte == '\0' ? '0' : 'x';
    if (zeros == "x000" || (zeros == "xx00" && bytes.starts_with("\xFF\xFE"))) return "UTF-32LE";
    if (zeros == "000x" || zeros == "00xx") return "UTF-32BE";
    if (zeros == "x0x0" || bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
    if (zeros == "0x0x" || bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
    return nullptr;
}

}  // namespace

std::optional<std::string> toUtf8(std::string bytes) {
    if (const char* encoding = wideEncodingOf(bytes)) {
        std::string narrow(bytes.size() * 3 / 2, '\0');
        iconv_t converter = ::iconv_open("UTF-8", encoding);
        if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
        char* from = bytes.data();
        char* to = narrow.data();
        std::size_t left = bytes.size();
        std::size_t room = narrow.size();
        ::iconv(converter, &from, &left, &to, &room);
        ::iconv_close(converter);
        if (left > 0) return std::nullopt;
        narrow.resize(narrow.size() - room);
        bytes = std::move(narrow);
    }
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    return bytes;
}

std::string atLineOf(std::string_view text, std::size_t position, const std::string& cause) {
    return "line " + std::to_string(std::ranges::count(text.substr(0, position), '\n') + 1) + ": " + cause;
}

}  // namespace gfnprof
