#pragma once

// A PyTorch trace in memory. Times are whole nanoseconds, since a double cannot tell apart those of an epoch clock.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trace/repairs.h"

namespace gfnprof::trace {

using TextId = std::uint32_t;

/// Each distinct text, once. Id 0 is the empty one.
class Texts {
public:
    Texts() { idOf({}); }
    Texts(Texts&&) noexcept = default;
    Texts& operator=(Texts&&) = default;
    Texts(const Texts&) = delete;
    Texts& operator=(const Texts&) = delete;
    ~Texts() = default;

    TextId idOf(std::string_view text) {
        if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
        return ids_[texts_.emplace_back(text)] = static_cast<TextId>(ids_.size());
    }
    const std::string& operator[](TextId id) const { return texts_[id]; }
    std::size_t size() const { return texts_.size(); }

private:
    std::deque<std::string> texts_;
    std::unordered_map<std::string_view, TextId> ids_;
};

enum class Kind : std::uint8_t {
    Operator,
    Annotation,  ///< A scope that the program named.
    Step,        ///< ProfilerStep#n
    Async,       ///< A range that one thread begins and another may end, such as a collective.
    Runtime,     ///< A call into a device's runtime or driver.
    Kernel,      ///< Work on a device, copies included.
    Note,        ///< Shown on the timeline, and in no table.
    Frame,       ///< A function of the source.
    Module
};

/// What a kernel does. A memset computes.
enum class Work : std::uint8_t { Compute, Communication, Copy };

struct Span {
    std::int64_t startNs = 0;
    std::int64_t durationNs = 0;
    TextId name = 0;
    std::uint32_t inputs = 0;  ///< An index into `Trace::inputs`.
    TextId stack = 0;          ///< These two are given only by traces from before 2022. Later ones have frames.
    TextId module = 0;
    std::uint32_t externalId = 0;
    /// Of a runtime call or kernel, its correlation id. Of an operator, its sequence number plus 1.
    std::uint32_t link = 0;
    std::int32_t parent = -1;  ///< An index into the track, lower than this span's own.
    Kind kind = Kind::Operator;
    Work work = Work::Compute;
    bool backward : 1 = false;  ///< Its sequence number names the forward operator that it differentiates.
    /// It is the only operator in its parent and has the same name, so the two count as one call.
    bool absorbed : 1 = false;
    /// It is a later piece of a range that crossed another, and so no call of its own.
    bool continues : 1 = false;

    std::int64_t endNs() const { return startNs + durationNs; }
};

/// What an operator was given, or how a kernel was launched.
struct Inputs {
    TextId shapes = 0;
    double flops = 0;
    TextId types = 0;         ///< Only a matrix product has these.
    TextId processGroup = 0;  ///< Of a collective.
    double blocksPerSm = std::numeric_limits<double>::quiet_NaN();
    double occupancyPercent = std::numeric_limits<double>::quiet_NaN();
};

/// The place of a span in its trace.
struct SpanRef {
    std::int32_t track = -1;
    std::int32_t index = -1;

    explicit operator bool() const { return track >= 0; }
    auto operator<=>(const SpanRef&) const = default;
};

/// Where a kernel came from. The trace may lack either part.
struct Launch {
    SpanRef call;   ///< Into the runtime.
    SpanRef owner;  ///< The operator or annotation that is credited with the kernel's time.
};

/// Tensor memory taken or given back.
struct Allocation {
    std::int64_t timeNs = 0;
    std::int64_t bytes = 0;
    std::int64_t total = -1;   ///< In use afterwards, if the trace says.
    std::int32_t owner = -1;   ///< The innermost span of its track at that time.
    std::int32_t device = -1;  ///< −1 is the CPU.
};

struct Track {
    enum class Type : std::uint8_t { Thread, Frames, Async, Stream, Notes };

    Type type = Type::Thread;
    std::string name;
    std::size_t owner = 0;    ///< The same for a thread and its frames, and for a stream and its notes.
    std::vector<Span> spans;  ///< By start, each parent before its children.
    std::vector<Allocation> allocations;
    /// By span, the time of the kernels that it launched itself. Empty if none did.
    std::vector<std::int64_t> deviceNs;
    std::string process;           ///< The file's `pid`, which for a stream is its device.
    std::vector<Launch> launches;  ///< Only a stream has these, one for each span.
};

struct Range {
    std::int64_t beginNs = std::numeric_limits<std::int64_t>::min() / 2;
    std::int64_t endNs = std::numeric_limits<std::int64_t>::max() / 2;

    static Range of(const Span& span) { return {span.startNs, span.endNs()}; }
    std::int64_t lengthNs() const { return endNs - beginNs; }
    bool contains(std::int64_t timeNs) const { return timeNs >= beginNs && timeNs < endNs; }
    bool touches(const Span& span) const { return overlapNs(span) > 0 || contains(span.startNs); }
    std::int64_t overlapNs(const Span& span) const {
        return std::max<std::int64_t>(0, std::min(endNs, span.endNs()) - std::max(beginNs, span.startNs));
    }
    bool operator==(const Range&) const = default;
};

struct Step {
    std::int64_t number = 0;
    Range range;
    std::string process;  ///< A file that was merged by hand has the steps of several.
};

/// What one process recorded, in one or more cycles of the profiler.
struct Trace {
    Texts texts;
    std::vector<Inputs> inputs{{}};
    std::vector<Track> tracks;
    std::vector<Step> steps;
    Range extent{0, 0};
    std::vector<Range> cycles;  ///< In order of time. Nothing is known of what happened between them.
    Repairs repairs;
    std::optional<std::int64_t> rank;
    std::map<std::string, std::string> deviceNames;  ///< By a stream's `process`.

    const Span& operator[](SpanRef place) const { return tracks[place.track].spans[place.index]; }
    const std::string& nameOf(SpanRef place) const { return texts[(*this)[place].name]; }
    /// The index of the cycle that holds the time.
    std::size_t cycleAt(std::int64_t timeNs) const {
        const auto later = std::ranges::upper_bound(cycles, timeNs, {}, &Range::beginNs);
        return later == cycles.begin() ? 0 : static_cast<std::size_t>(later - cycles.begin()) - 1;
    }
    /// How many steps lie in the range, with a part of one as its fraction. `process` may name whose.
    double stepsIn(Range range, std::string_view process = {}) const;
    bool has(Track::Type type) const { return std::ranges::count(tracks, type, &Track::type) > 0; }
};

inline double Trace::stepsIn(Range range, std::string_view process) const {
    double count = 0;
    for (const Step& step : steps) {
        if (!process.empty() && step.process != process) continue;
        const Span span{step.range.beginNs, step.range.lengthNs()};
        count += static_cast<double>(range.overlapNs(span)) / static_cast<double>(span.durationNs);
    }
    return count;
}

/// torch names the range in which a loop waits for its next batch after the iterator's class.
inline bool isDataLoader(std::string_view name) {
    return name.starts_with("enumerate(DataLoader)") || name.starts_with("enumerate(DataPipe)");
}

}  // namespace gfnprof::trace
