#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace gfnprof::trace {

/// A file is no trace, or is beyond a limit. The message gives the cause.
class TraceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class Damage : std::uint8_t {
    Backslash,
    Quote,
    LineBreak,
    NotUtf8,
    ControlByte,
    KeyQuote,
    Syntax,
    Unreadable,
    Incomplete,
    StampedZero,
    Unmatched,
    Overlap,
    CutOff
};

struct DamageName {
    std::string_view kind;  ///< In JSON.
    std::string_view remedy;
};

inline constexpr std::array<DamageName, 13> kDamageNames{{
    {"single_backslash", "texts with single backslashes, kept as written"},
    {"unescaped_quote", "texts with unescaped quotes, kept as written"},
    {"line_break", "texts with line breaks, kept as written"},
    {"not_utf8", "texts that are not UTF-8, with those bytes replaced"},
    {"control_byte", "control bytes, kept in texts and skipped elsewhere"},
    {"key_missing_quote", "keys without a quote, read anyway"},
    {"syntax", "stray or missing commas and values that JSON lacks, skipped"},
    {"unreadable_event", "events that could not be read, left out"},
    {"incomplete_event", "events without a name, a possible time or a duration, left out"},
    {"stamped_zero", "events stamped zero, left out"},
    {"unmatched_begin_end", "begin or end events without their partner, left out"},
    {"overlap", "calls that ran into the next one, ended where that begins"},
    {"cut_off", "files that are cut off, read as far as they go"},
}};

/// How often each kind of damage was mended.
class Repairs {
public:
    void add(Damage damage, std::int64_t count = 1) { counts_.at(static_cast<std::size_t>(damage)) += count; }
    std::int64_t count(Damage damage) const { return counts_.at(static_cast<std::size_t>(damage)); }
    bool empty() const { return counts_ == decltype(counts_){}; }

    /// Calls `visit(name, count)` for each kind that occurred.
    template <typename Visit>
    void forEach(const Visit& visit) const {
        for (std::size_t index = 0; index < counts_.size(); ++index) {
            if (counts_.at(index) > 0) visit(kDamageNames.at(index), counts_.at(index));
        }
    }

private:
    std::array<std::int64_t, kDamageNames.size()> counts_{};
};

}  // namespace gfnprof::trace
