#pragma once

// A PyTorch trace in memory. Times are whole nanoseconds, since a double cannot tell apart those of an epoch clock.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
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
    Runtime,     ///< A call into a device's runtime or driver.
    Kernel,      ///< Work on a device, copies included.
    Note,        ///< Shown on a device's timeline, but no work.
    Frame,       ///< A function of the source.
    Module
};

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
    bool backward = false;  ///< Its sequence number names the forward operator that it differentiates.
    /// It is the only operator in its parent and has the same name, so the two count as one call.
    bool absorbed = false;

    std::int64_t endNs() const { return startNs + durationNs; }
};

struct Inputs {
    TextId shapes = 0;
    double flops = 0;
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
    enum class Type : std::uint8_t { Thread, Frames, Stream, Notes };

    Type type = Type::Thread;
    std::string name;
    std::size_t owner = 0;    ///< The same for a thread and its frames, and for a stream and its notes.
    std::vector<Span> spans;  ///< By start, each parent before its children.
    std::vector<Allocation> allocations;
    /// By span, the time of the kernels that it launched itself. Empty if none did.
    std::vector<std::int64_t> deviceNs;
};

struct Range {
    std::int64_t beginNs = std::numeric_limits<std::int64_t>::min() / 2;
    std::int64_t endNs = std::numeric_limits<std::int64_t>::max() / 2;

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
};

struct Trace {
    Texts texts;
    std::vector<Inputs> inputs{{}};
    std::vector<Track> tracks;
    std::vector<Span> orphanKernels;  ///< Those whose launch is not in the trace.
    std::vector<Step> steps;
    Range extent{0, 0};
    Repairs repairs;

    /// How many steps lie in the range, with a part of one as its fraction.
    double stepsIn(Range range) const;
    bool has(Track::Type type) const { return std::ranges::count(tracks, type, &Track::type) > 0; }
};

inline double Trace::stepsIn(Range range) const {
    double count = 0;
    for (const Step& step : steps) {
        const Span span{step.range.beginNs, step.range.lengthNs()};
        count += static_cast<double>(range.overlapNs(span)) / static_cast<double>(span.durationNs);
    }
    return count;
}

}  // namespace gfnprof::trace
