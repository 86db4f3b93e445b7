#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "trace/events.h"
#include "trace/trace.h"

namespace gfnprof::trace {

/// Sorts events, of any of PyTorch's forms and in any order, into the tracks of a trace.
class TraceBuilder {
public:
    void add(const RawEvent& event);
    Repairs& repairs() { return trace_.repairs; }
    /// Throws TraceError if there is nothing to show.
    Trace finish() &&;

private:
    /// A thread or a stream.
    struct Place {
        std::string pid;
        std::string tid;
        std::string name;
        std::map<Track::Type, std::size_t> tracks;
        std::vector<std::pair<Span, bool>> edges;  ///< Begin events, marked true, and end events.
    };

    Place& placeOf(const RawEvent& event);
    Track& trackOf(Place& place, Kind kind);
    Span spanOf(const RawEvent& event, Kind kind, std::int64_t startNs);
    std::uint32_t inputsOf(const RawEvent& event, TextId name);
    void addAllocation(const RawEvent& event, std::int64_t timeNs);
    void pairEdges(Place& place);
    void nameTracks(const Place& place);

    Trace trace_;
    std::deque<Place> places_;
    std::unordered_map<std::string, std::size_t> placeByKey_;
    std::size_t lastPlace_ = 0;
    std::unordered_map<std::uint64_t, std::uint32_t> inputsByKey_;
};

}  // namespace gfnprof::trace
