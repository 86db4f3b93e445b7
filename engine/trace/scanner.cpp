#include "trace/scanner.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/utf8.h"
#include "trace/unescape.h"

namespace gfnprof::trace {
namespace {

constexpr std::ptrdiff_t kMaxKeyBytes = 100;

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t kOnes = 0x0101010101010101;

std::uint64_t eightAt(const char* from) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/// How many of eight bytes are digits, from the first on.
int leadingDigits(std::uint64_t bytes) {
    const std::uint64_t values = bytes ^ (kOnes * '0');
    return std::countr_zero(((values + (kOnes * 0x76)) | values) & (kOnes << 7U)) / 8;
}

/// The number that eight digits write, joined in pairs, fours and eights.
std::int64_t valueOfEight(std::uint64_t digits) {
    digits ^= kOnes * '0';
    digits = ((digits * 10) + (digits >> 8U)) & 0x00FF00FF00FF00FF;
    digits = ((digits * 100) + (digits >> 16U)) & 0x0000FFFF0000FFFF;
    return static_cast<std::int64_t>(((digits * 10000) + (digits >> 32U)) & 0xFFFFFFFF);
}

/// The first quote, backslash, control byte or byte beyond ASCII, looking at eight at a time.
const char* nextSpecial(const char* from, const char* end) {
    for (; from < end; from += 8) {
        const std::uint64_t bytes = eightAt(from);
        // A borrow can set a false mark, but only above a true one.
        const std::uint64_t marks =
            (((bytes ^ (kOnes * '"')) - kOnes) | ((bytes ^ (kOnes * '\\')) - kOnes) | (bytes - (kOnes * ' ')) | bytes) &
            (kOnes << 7U);
        if (marks != 0) return std::min(end, from + (std::countr_zero(marks) / 8));
    }
    return end;
}

bool isDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

bool isOneOf(char byte, std::string_view bytes) {
    return bytes.find(byte) != std::string_view::npos;
}

}  // namespace

void Scanner::reset(const char* begin, const char* end, Leniency leniency) {
    at_ = begin;
    end_ = end;
    leniency_ = leniency;
    damage_.clear();
    if (!decoded_.empty()) decoded_.clear();
}

void Scanner::skipStrayBytes() {
    for (; at_ < end_ && (static_cast<unsigned char>(*at_) <= ' ' || static_cast<unsigned char>(*at_) >= 0x7F); ++at_) {
        const Damage kind = static_cast<unsigned char>(*at_) > 0x7F ? Damage::NotUtf8 : Damage::ControlByte;
        if (!isBlank(*at_) && (damage_.empty() || damage_.back() != kind)) damage_.push_back(kind);
    }
}

Scanner::Next Scanner::mendSeparator(char closer, bool first) {
    int commas = 0;
    while (take(',')) ++commas;
    const bool ends = take(closer);
    if (commas != (first || ends ? 0 : 1)) damage_.push_back(Damage::Syntax);
    if (ends) return Next::End;
    return at_ >= end_ || *at_ == '}' || *at_ == ']' ? Next::Fault : Next::Entry;
}

std::string_view Scanner::decode(std::string_view written) {
    return decoded_.emplace_back(decodeString(written, damage_));
}

bool Scanner::strictString(std::string_view& text) {
    const char* begin = ++at_;
    bool plain = true;
    while ((at_ = nextSpecial(at_, end_)) < end_ && *at_ != '"') {
        plain = false;
        at_ = std::min(end_, at_ + (*at_ == '\\' ? 2 : 1));
    }
    if (at_ >= end_) return false;
    text = {begin, at_++};
    if (!plain) text = decode(text);
    return true;
}

const char* Scanner::afterBlanks(const char* from) const {
    return std::find_if(from, end_, [](unsigned char byte) { return byte > ' ' && byte < 0x7F; });
}

/// Null unless a key starts there, with or without its quotes.
const char* Scanner::colonOfKey(const char* from) const {
    const char* limit = from + std::min(end_ - from, kMaxKeyBytes);
    if (from < limit && *from == '"') {
        const char* quote = std::find(from + 1, limit, '"');
        const char* colon = quote < limit ? afterBlanks(quote + 1) : end_;
        if (colon < end_ && *colon == ':') return colon;
    }
    const char* colon = std::find_if(from, limit, [](char byte) { return isOneOf(byte, ":,{}[]\n"); });
    const bool alone = colon > from && end_ - colon > 1 && *colon == ':' && colon[1] != ':';
    return alone ? colon : nullptr;
}

bool Scanner::key(std::string_view& name) {
    return leniency_ == Leniency::None ? peek() == '"' && strictString(name) && take(':') : lenientKey(name);
}

bool Scanner::lenientKey(std::string_view& name) {
    peek();
    const char* colon = colonOfKey(at_);
    if (colon == nullptr) return false;
    name = {at_, colon};
    at_ = colon + 1;
    name = name.substr(0, name.find_last_not_of(" \t\r\n") + 1);
    if (name.size() < 2 || name.front() != '"' || name.back() != '"') damage_.push_back(Damage::KeyQuote);
    if (name.starts_with('"')) name.remove_prefix(1);
    if (name.ends_with('"')) name.remove_suffix(1);
    name = decode(name);
    return true;
}

/// Whether what follows a quote is what follows a whole string.
bool Scanner::endsString(const char* after, char closer) const {
    const char* next = afterBlanks(after);
    const bool comma = next < end_ && *next == ',';
    while (next < end_ && *next == ',') next = afterBlanks(next + 1);
    if (next >= end_) return true;
    if (*next == closer) {
        const char* beyond = afterBlanks(next + 1);
        return beyond >= end_ || isOneOf(*beyond, ",}]{");
    }
    if (closer == ']') return comma && (isDigit(*next) || isOneOf(*next, "\"[{-tfn"));
    const char* colon = colonOfKey(next);
    if (colon == nullptr) return false;
    const char* start = afterBlanks(colon + 1);
    const bool quoted = *next == '"' && colon - next > 1 && colon[-1] == '"';
    return (comma || quoted) && (quoted || start >= end_ || isDigit(*start) || isOneOf(*start, "\"[{-tfn"));
}

bool Scanner::lenientString(std::string_view& text, char closer) {
    const char* begin = at_ + 1;
    bool paired = true;
    for (at_ = begin; (at_ = std::find(at_, end_, '"')) < end_; ++at_) {
        if ((paired || leniency_ == Leniency::AnyQuotes) && endsString(at_ + 1, closer)) {
            text = decode({begin, at_++});
            return true;
        }
        paired = !paired;
    }
    return false;
}

/// A number, true, false or null; or if lenient, such as NaN, nothing at all, or any bare words.
bool Scanner::word(std::string_view& text) {
    const char* begin = at_;
    for (int digits = 8; digits == 8 && end_ - at_ >= 8; at_ += digits) digits = leadingDigits(eightAt(at_));
    if (at_ > begin && at_ < end_ && *at_ == ',') {
        text = {begin, at_};
        return true;
    }
    at_ = skipping(at_, [](char byte) {
        return isDigit(byte) || byte == '.' || byte == '-' || byte == '+' || (byte | ' ') == 'e';
    });
    const bool numeric = at_ > begin && isDigit(at_[-1]);
    at_ = skipping(at_, [](char byte) { return (byte | ' ') >= 'a' && (byte | ' ') <= 'z'; });
    text = {begin, at_};
    if (at_ >= end_) return false;
    const bool isSound = (numeric && isDigit(at_[-1])) || text == "true" || text == "false" || text == "null";
    if (leniency_ == Leniency::None) return isSound;
    const char* next = afterBlanks(at_);
    if (isSound && (next > at_ || isOneOf(*next, ",}]\""))) return true;
    damage_.push_back(Damage::Syntax);
    if (next < end_ && isOneOf(*next, ",}]")) return true;
    text = {};
    return skipBareValue(begin);
}

/// Such as N/A, <unknown> or torch.Size([2, 3]), which a program printed where a string should be.
bool Scanner::skipBareValue(const char* begin) {
    const char* firstDelimiter = nullptr;
    constexpr std::string_view openers = "(<[{";
    constexpr std::string_view closers = ")>]}";
    std::string due;
    for (at_ = begin; at_ < end_ && *at_ != '"' && *at_ != '\n'; ++at_) {
        const bool delimits = isOneOf(*at_, ",}]");
        if (delimits && due.empty()) return true;
        if (delimits && firstDelimiter == nullptr) firstDelimiter = at_;
        if (isOneOf(*at_, openers)) due += closers[openers.find(*at_)];
        if (due.ends_with(*at_)) due.pop_back();
    }
    // A bracket that is never closed was none.
    if (firstDelimiter != nullptr) at_ = firstDelimiter;
    return at_ < end_ && *at_ != '"';
}

bool Scanner::value(std::string_view& text, int depth, char closer) {  // NOLINT(misc-no-recursion)
    const char first = peek();
    if (first == '"') return leniency_ == Leniency::None ? strictString(text) : lenientString(text, closer);
    return first == '{' || first == '[' ? compound(text, depth) : word(text);
}

bool Scanner::compound(std::string_view& text, int depth) {  // NOLINT(misc-no-recursion)
    if (depth >= kMaxNesting)
        throw TraceError("it is nested more than " + std::to_string(kMaxNesting) + " levels deep");
    const char* begin = at_;
    const std::size_t earlierDamage = damage_.size();
    if (*at_ == '{') {
        // NOLINTNEXTLINE(misc-no-recursion)
        if (!object([&](std::string_view /*key*/) { return value(text, depth + 1); })) return false;
    } else {
        ++at_;
        for (Next next = separator(']', true); next != Next::End; next = separator(']', false)) {
            if (next == Next::Fault || !value(text, depth + 1, ']')) return false;
        }
    }
    text = {begin, at_};
    if (damage_.size() > earlierDamage) {
        utf8::mend(decoded_.emplace_back(text));
        text = decoded_.back();
    }
    return true;
}

std::optional<std::int64_t> integerOf(std::string_view text) {
    if (text.ends_with(".0")) text.remove_suffix(2);  // As after a trip through a table of floats.
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string plainNumber(std::string_view text) {
    const std::optional<std::int64_t> number = integerOf(text);
    return number ? std::to_string(*number) : std::string(text);
}

std::optional<std::int64_t> nanosecondsOf(std::string_view microseconds) {
    constexpr std::int64_t most = 4'000'000'000'000'000;
    const char* end = microseconds.data() + microseconds.size();
    const bool negative = microseconds.starts_with('-');
    const char* at = microseconds.data() + (negative ? 1 : 0);
    if (at == end || !isDigit(*at)) return std::nullopt;
    std::int64_t whole = 0;
    if (end - at >= 8 && leadingDigits(eightAt(at)) == 8) whole = valueOfEight(eightAt(std::exchange(at, at + 8)));
    for (; at < end && isDigit(*at) && whole <= most; ++at) whole = (10 * whole) + (*at - '0');
    if (whole > most) return std::nullopt;
    std::int64_t tenths = 0;  // Of a nanosecond, for rounding.
    if (at < end && *at == '.') {
        ++at;
        for (std::int64_t unit = 1000; at < end && isDigit(*at); ++at, unit /= 10) tenths += unit * (*at - '0');
    }
    if (at == end) return (negative ? -1 : 1) * ((1000 * whole) + ((tenths + 5) / 10));

    double number = 0;
    const auto parsed = std::from_chars(microseconds.data(), microseconds.data() + microseconds.size(), number);
    if (parsed.ec != std::errc() || parsed.ptr != end || std::abs(number) > most) return std::nullopt;
    return std::llround(1000 * number);
}

}  // namespace gfnprof::trace
