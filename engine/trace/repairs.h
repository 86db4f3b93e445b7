#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gfnprof::trace {

/// A file is no trace, or is beyond a limit. The message gives the cause.
class TraceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file is something else. Among the files of a folder or an archive, it is passed over.
class NotATrace : public TraceError {
public:
    using TraceError::TraceError;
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
    CutOff,
    Crossing,
    RoundedClock,
    AmbiguousLaunch,
    OtherDevice,
    OtherFile,
    OtherProcess,
    CyclesOverlap
};

struct DamageName {
    std::string_view kind;  ///< In JSON.
    std::string_view remedy;
};

inline constexpr std::array<DamageName, 20> kDamageNames{{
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
    {"crossing", "ranges that cross another's end, split there"},
    {"rounded_clock", "calls that overlap by the clock's rounding, shortened by that"},
    {"ambiguous_launch", "kernels whose id several processes use, credited to no operator"},
    {"other_device", "events of another device or of an unknown kind, left out of the tables"},
    {"other_file", "files that hold no trace, left out"},
    {"other_process", "traces of another process that name no other rank, added as later cycles"},
    {"cycles_overlap", "traces that overlap the one before in time, moved behind it"},
}};

/// How often each kind of damage was mended.
class Repairs {
public:
    struct Entry {
        std::int64_t count = 0;
        std::set<std::string> sources;  ///< Names some of what was left out, such as files.
    };

    void add(Damage damage, std::int64_t count = 1) { entryOf(damage).count += count; }
    void add(Damage damage, std::int64_t count, const std::string& source) {
        add(damage, count);
        if (entryOf(damage).sources.size() < kMostSources) entryOf(damage).sources.insert(source);
    }
    void add(const Repairs& other) {
        for (std::size_t index = 0; index < entries_.size(); ++index) {
            const auto damage = static_cast<Damage>(index);
            add(damage, other.count(damage));
            for (const std::string& source : other.entries_.at(index).sources) add(damage, 0, source);
        }
    }
    std::int64_t count(Damage damage) const { return entries_.at(static_cast<std::size_t>(damage)).count; }
    bool empty() const {
        return std::ranges::all_of(entries_, [](const Entry& entry) { return entry.count == 0; });
    }

    /// Calls `visit(name, entry)` for each kind that occurred.
    template <typename Visit>
    void forEach(const Visit& visit) const {
        for (std::size_t index = 0; index < entries_.size(); ++index) {
            if (entries_.at(index).count > 0) visit(kDamageNames.at(index), entries_.at(index));
        }
    }

private:
    static constexpr std::size_t kMostSources = 8;

    Entry& entryOf(Damage damage) { return entries_.at(static_cast<std::size_t>(damage)); }

    std::array<Entry, kDamageNames.size()> entries_;
};

}  // namespace gfnprof::trace
