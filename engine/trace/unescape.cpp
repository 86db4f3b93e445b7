#include "trace/unescape.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/utf8.h"

namespace gfnprof::trace {
namespace {

constexpr std::string_view kEscapes = "\"\\/bfnrt";
constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
constexpr std::size_t kNowhere = std::string_view::npos;

/// Of a \uXXXX at the start.
std::optional<char32_t> codeUnit(std::string_view text) {
    unsigned code = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    const char* end = text.data() + 6;
    return std::from_chars(text.data() + 2, end, code, 16).ptr == end ? std::optional<char32_t>(code) : std::nullopt;
}

bool hasOnlyValidEscapes(std::string_view text) {
    for (std::size_t at = 0; (at = text.find('\\', at)) != kNowhere; at += 2) {
        if (at + 1 == text.size() || (kEscapes.find(text[at + 1]) == kNowhere && !codeUnit(text.substr(at))))
            return false;
    }
    return true;
}

/// Such as C:\train\net or torch\nn\functional.py(12), whose backslashes happen to make valid escapes.
bool isWindowsPath(std::string_view text) {
    const std::size_t first = text.find('\\');
    if (first == kNowhere || text.find("\\\\") != kNowhere || text.find("\\\"") != kNowhere) return false;
    if (first == 2 && text[1] == ':' && text[0] >= 'A' && text[0] <= 'Z') return true;
    const std::size_t file = text.find(".py(");
    if (file == kNowhere || first > file) return false;
    const std::string_view path = text.substr(0, file);
    return path.find_first_of("/ ") == kNowhere && path.find("\\u") == kNowhere;
}

/// Decodes the valid escape at the start of `rest`, and removes it.
void takeEscape(std::string_view& rest, std::string& text) {
    std::optional<char32_t> code = codeUnit(rest);
    if (!code) {
        text += kEscaped[kEscapes.find(rest[1])];
        rest.remove_prefix(2);
        return;
    }
    rest.remove_prefix(6);
    if (const auto low = codeUnit(rest); *code >> 10U == 0x36 && low && *low >> 10U == 0x37) {
        code = 0x10000 + ((*code & 0x3FFU) << 10U) + (*low & 0x3FFU);
        rest.remove_prefix(6);
    }
    text += utf8::encode({&*code, 1});
}

}  // namespace

std::string decodeString(std::string_view written, std::vector<Damage>& damage) {
    const auto note = [&, earlier = std::ssize(damage)](Damage kind) {
        if (std::find(damage.begin() + earlier, damage.end(), kind) == damage.end()) damage.push_back(kind);
    };
    // A writer that failed to escape one backslash escaped none.
    const bool literal = !hasOnlyValidEscapes(written) || isWindowsPath(written);
    if (literal) note(Damage::Backslash);
    std::string text;
    for (std::string_view rest = written; !rest.empty();) {
        const char byte = rest.front();
        if (byte == '\\' && (!literal || rest.starts_with("\\\""))) {
            takeEscape(rest, text);
            continue;
        }
        if (byte == '"') note(Damage::Quote);
        if (static_cast<unsigned char>(byte) < ' ')
            note(byte == '\n' || byte == '\r' ? Damage::LineBreak : Damage::ControlByte);
        text += byte;
        rest.remove_prefix(1);
    }
    if (utf8::mend(text)) note(Damage::NotUtf8);
    return text;
}

}  // namespace gfnprof::trace
