#include "base/utf8.h"

#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace gfnprof::utf8 {
namespace {

constexpr char32_t kLeftToRightMark = 0x200E;

}  // namespace

std::u32string decode(std::string_view text) {
    std::u32string characters;
    while (!text.empty()) {
        utf8proc_int32_t code = 0;
        const auto length =
            utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
        characters += length > 0 ? static_cast<char32_t>(code) : U'\uFFFD';
        text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
    }
    return characters;
}

std::string encode(std::u32string_view characters) {
    std::string text;
    for (const char32_t character : characters) {
        std::array<std::uint8_t, 4> bytes{};
        const auto code = static_cast<utf8proc_int32_t>(character);
        text.append(bytes.begin(),
                    bytes.begin() + utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : 0xFFFD, bytes.data()));
    }
    return text;
}

bool mend(std::string& text) {
    const std::string before = std::exchange(text, encode(decode(text)));
    return text != before;
}

std::size_t width(std::string_view text) {
    std::size_t columns = 0;
    for (const char32_t character : decode(text))
        columns += static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(character)));
    return columns;
}

std::string withoutControls(std::string_view text) {
    std::u32string characters = decode(text);
    const auto isControl = [](char32_t code) {
        const auto letter = static_cast<UChar32>(code);
        const std::int8_t type = u_charType(letter);
        return type == U_CONTROL_CHAR || type == U_LINE_SEPARATOR || type == U_PARAGRAPH_SEPARATOR ||
               (code != kLeftToRightMark && u_hasBinaryProperty(letter, UCHAR_BIDI_CONTROL) != 0);
    };
    std::ranges::replace_if(characters, isControl, U' ');
    return encode(characters);
}

std::string keptLeftToRight(std::string_view text) {
    std::u32string marked;
    std::size_t endOfPassage = 0;  // Is 0 outside a passage.
    bool hasDirection = false;
    const auto closePassage = [&] {
        if (endOfPassage > 0) marked.insert(std::exchange(endOfPassage, 0), 1, kLeftToRightMark);
    };
    for (const char32_t code : decode(text)) {
        const UCharDirection direction = u_charDirection(static_cast<UChar32>(code));
        const bool isRightToLeft = direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC;
        if (isRightToLeft && !hasDirection) marked += kLeftToRightMark;
        if (code == kLeftToRightMark) endOfPassage = 0;
        if (direction == U_LEFT_TO_RIGHT || direction == U_EUROPEAN_NUMBER) closePassage();
        const bool extendsPassage = direction == U_DIR_NON_SPACING_MARK && endOfPassage == marked.size();
        marked += code;
        if (isRightToLeft || (extendsPassage && endOfPassage > 0)) endOfPassage = marked.size();
        hasDirection = hasDirection || isRightToLeft || direction == U_LEFT_TO_RIGHT;
    }
    closePassage();
    return encode(marked);
}

std::string fromFile(std::string bytes, bool isWhole) {
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t markLength = 0;
    const auto length = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
    const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), length, &markLength, &status);
    if (encoding == nullptr || encoding == std::string_view("UTF-8")) return std::move(bytes.erase(0, markLength));

    if (length == INT32_MAX) throw std::runtime_error("it is larger than 2 GB, the limit for " + std::string(encoding));
    const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
    if (isWhole) ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    const icu::UnicodeString text(&bytes[markLength], length - markLength, converter.getAlias(), status);
    if (status > U_ZERO_ERROR)
        throw std::runtime_error("it begins as " + std::string(encoding) + ", but is cut off or damaged");
    bytes.clear();
    return text.toUTF8String(bytes);
}

}  // namespace gfnprof::utf8
