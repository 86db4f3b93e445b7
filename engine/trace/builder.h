#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>

#include "trace/events.h"
#include "trace/trace.h"

namespace gfnprof::trace {

/// Sorts the events of one document, of any of PyTorch's forms and in any order, into the tracks of a trace.
class TraceBuilder {
public:
    void add(const RawEvent& event);
    Repairs& repairs() { return trace_.repairs; }
    /// The trace has no tracks if nothing was recorded.
    Trace finish() &&;

private:
    /// A thread or a stream.
    struct Place {
        std::string pid;
        std::string tid;
        std::string name;
        std::map<Track::Type, std::size_t> tracks;
        std::vector<std::pair<Span, bool>> edges;  ///< Begin events, marked true, and end events.
        bool isSurelyThread = false;
        std::string otherDevice;  ///< Names its process, if that is neither the program nor a GPU.
    };

    struct Process {
        std::string name;
        std::string label;
        bool hasThread = false;
        bool hasKernels = false;
    };

    static constexpr std::size_t kRecentNames = 1024;
    using InputsByKey = std::map<std::array<TextId, 3>, std::uint32_t>;

    Place& placeOf(const RawEvent& event);
    Track& trackOf(Place& place, Kind kind);
    TextId nameOf(std::string_view name);
    Span spanOf(const RawEvent& event, Kind kind, std::int64_t startNs);
    std::uint32_t inputsOf(const RawEvent& event, TextId name);
    std::uint32_t launchInputsOf(const RawEvent& event);
    void addCall(const RawEvent& event, char phase, std::int64_t startNs, std::int64_t durationNs);
    void addMetadata(const RawEvent& event);
    void addAllocation(const RawEvent& event, std::int64_t timeNs);
    void pairEdges(Place& place);
    /// Events without a known category are operators only in a process of the program.
    void setOtherDevicesApart();
    void nameTracks(const Place& place);

    Trace trace_;
    std::deque<Place> places_;
    std::unordered_map<std::string, std::size_t> placeByKey_;
    Place* lastPlace_ = nullptr;
    /// Has some recent names, each in a slot that a few of its letters pick. Most events repeat one.
    std::vector<std::pair<std::string_view, TextId>> recentNames_{kRecentNames};
    std::map<std::string, Process> processes_;
    InputsByKey inputsByKey_;
    InputsByKey launchInputsByKey_;
};

}  // namespace gfnprof::trace
