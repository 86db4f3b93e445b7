#pragma once

// Reads JSON as PyTorch writes it, which is often not JSON. A library's parser stops at the first fault, and mending
// the text for one takes a whole scanner anyway.

#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/repairs.h"

namespace gfnprof::trace {

inline constexpr int kMaxNesting = 64;
/// They lie in the document, its array, an event and its "args".
inline constexpr int kDepthOfArguments = 4;

/// The texts of an event are so short that a call of memcmp would take longer than comparing them.
inline bool sameText(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    const auto sameIn = [&]<typename Word>(Word /*size*/, std::size_t at) {
        Word first = 0;
        Word second = 0;
        std::memcpy(&first, &a[at], sizeof first);
        std::memcpy(&second, &b[at], sizeof second);
        return first == second;
    };
    const std::size_t size = a.size();
    if (size < 4) return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
    if (size < 8) return sameIn(std::uint32_t{}, 0) && sameIn(std::uint32_t{}, size - 4);
    for (std::size_t at = 0; at + 8 < size; at += 8) {
        if (!sameIn(std::uint64_t{}, at)) return false;
    }
    return sameIn(std::uint64_t{}, size - 8);
}

/// How far a reading goes to make sense of the text. Each is tried only where the one before has failed, so sound JSON
/// is never guessed at. All three mend what is inside a string: backslashes, control bytes and bad UTF-8.
enum class Leniency : std::uint8_t {
    None,
    PairedQuotes,  ///< Mends punctuation, and takes pairs of quotes for part of a string.
    AnyQuotes
};

/// A cursor over text that is followed by at least eight readable bytes. A function that returns false has failed.
class Scanner {
public:
    void reset(const char* begin, const char* end, Leniency leniency);

    const char* position() const { return at_; }
    /// Whether it failed for want of more text.
    bool ranOut() const { return at_ >= end_; }
    /// What was mended since `reset`.
    const std::vector<Damage>& damage() const { return damage_; }

    /// The next byte that is not blank, or 0 at the end.
    char peek() {
        at_ = skipping(at_, isBlank);
        if (leniency_ != Leniency::None) skipStrayBytes();
        return at_ < end_ ? *at_ : '\0';
    }
    bool take(char wanted) {
        if (peek() != wanted) return false;
        ++at_;
        return true;
    }

    /// Takes exactly this text, with any blanks in it.
    bool take(std::string_view wanted) {
        if (end_ - at_ < std::ssize(wanted) || !sameText({at_, wanted.size()}, wanted)) return false;
        at_ += wanted.size();
        return true;
    }

    /// Calls `member(key)` for each key, which must read the value and say whether it could.
    template <typename Member>
    bool object(const Member& member) {  // NOLINT(misc-no-recursion): kMaxNesting bounds it
        if (!take('{')) return false;
        for (bool first = true;; first = false) {
            const Next next = separator('}', first);
            if (next != Next::Entry) return next == Next::End;
            if (std::string_view name; !key(name) || !member(name)) return false;
        }
    }

    /// A key and its colon.
    bool key(std::string_view& name);
    /// Any value. A string is decoded; anything else is given as it is written. Valid until `reset`.
    bool value(std::string_view& text, int depth = 0, char closer = '}');

private:
    enum class Next : std::uint8_t { Entry, End, Fault };

    static bool isBlank(char byte) {
        return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r');
    }
    /// Loops run on a copy of the position. A char may alias anything, so the member would be stored at every byte.
    template <typename Test>
    const char* skipping(const char* from, const Test& test) const {
        const char* end = end_;
        while (from < end && test(*from)) ++from;
        return from;
    }
    // These are rare, and stay out of the path that sound JSON takes.
    [[gnu::noinline]] void skipStrayBytes();
    [[gnu::noinline]] Next mendSeparator(char closer, bool first);
    [[gnu::noinline]] bool lenientKey(std::string_view& name);
    [[gnu::noinline]] bool lenientString(std::string_view& text, char closer);
    [[gnu::noinline]] bool compound(std::string_view& text, int depth);
    [[gnu::noinline]] std::string_view decode(std::string_view written);
    Next separator(char closer, bool first) {
        if (take(closer)) return Next::End;
        if (leniency_ != Leniency::None) return mendSeparator(closer, first);
        return first || take(',') ? Next::Entry : Next::Fault;
    }

    bool strictString(std::string_view& text);

    bool endsString(const char* after, char closer) const;
    const char* afterBlanks(const char* from) const;
    const char* colonOfKey(const char* from) const;
    bool word(std::string_view& text);
    [[gnu::noinline]] bool skipBareValue(const char* begin);

    const char* at_ = nullptr;
    const char* end_ = nullptr;
    Leniency leniency_ = Leniency::None;
    std::vector<Damage> damage_;
    std::deque<std::string> decoded_;
};

/// Microseconds as written, in whole nanoseconds. Empty for anything else, and beyond ±4·10¹⁸ ns.
std::optional<std::int64_t> nanosecondsOf(std::string_view microseconds);
std::optional<std::int64_t> integerOf(std::string_view text);
/// Gives "7" for "7.0", and any text that is no whole number as it is.
std::string plainNumber(std::string_view text);

}  // namespace gfnprof::trace
