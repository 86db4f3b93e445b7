#include "trace/job.h"

#include <cmath>
#include <set>
#include <tuple>
#include <utility>

namespace gfnprof::trace {
namespace {

/// Cycles that are further apart than a day are put side by side, since their clocks have nothing in common.
constexpr double kLongestPauseNs = 86'400e9;
constexpr double kLatestTimeNs = 4.1e18;

std::set<std::string> processesOf(const Trace& trace) {
    std::set<std::string> processes;
    for (const Track& track : trace.tracks) {
        if (track.type == Track::Type::Thread) processes.insert(track.process);
    }
    return processes;
}

/// Adds a later cycle to a trace. Each was linked by itself, so ids that repeat do no harm.
class CycleAppender {
public:
    /// The cycle is to begin at `beginNs`.
    CycleAppender(Trace& whole, const Trace& cycle, std::int64_t beginNs)
        : whole_(&whole), cycle_(&cycle), beginNs_(beginNs) {}

    void append() {
        for (TextId id = 0; id < cycle_->texts.size(); ++id) texts_.push_back(whole_->texts.idOf(cycle_->texts[id]));
        firstInputs_ = static_cast<std::uint32_t>(whole_->inputs.size());
        for (Inputs inputs : cycle_->inputs) {
            for (TextId* text : {&inputs.shapes, &inputs.types, &inputs.processGroup}) *text = texts_[*text];
            whole_->inputs.push_back(inputs);
        }
        placeTracks();
        for (std::size_t index = 0; index < cycle_->tracks.size(); ++index)
            appendTrack(cycle_->tracks[index], starts_[index]);
        for (const Step& step : cycle_->steps) whole_->steps.push_back({step.number, moved(step.range), step.process});
        whole_->cycles.push_back(moved(cycle_->extent));
        whole_->extent.endNs = whole_->cycles.back().endNs;
        whole_->repairs.add(cycle_->repairs);
    }

private:
    std::int64_t moved(std::int64_t timeNs) const { return timeNs - cycle_->extent.beginNs + beginNs_; }
    Range moved(Range range) const { return {moved(range.beginNs), moved(range.endNs)}; }
    SpanRef moved(SpanRef place) const {
        return place ? SpanRef{starts_[place.track].track, starts_[place.track].index + place.index} : place;
    }

    /// A track goes on where one of the same name ended. Others are new, and share an owner as they did before.
    void placeTracks() {
        std::vector<Track>& tracks = whole_->tracks;
        std::map<std::tuple<Track::Type, std::string, std::string>, std::size_t> known;
        std::size_t firstOwner = 0;
        for (std::size_t index = 0; index < tracks.size(); ++index) {
            known.try_emplace({tracks[index].type, tracks[index].process, tracks[index].name}, index);
            firstOwner = std::max(firstOwner, tracks[index].owner + 1);
        }
        std::map<std::size_t, std::size_t> owners;
        for (const Track& track : cycle_->tracks) {
            const auto same = known.extract({track.type, track.process, track.name});
            const std::size_t index = same ? same.mapped() : tracks.size();
            const std::size_t owner = same ? tracks[index].owner : firstOwner + track.owner;
            const std::size_t shared = owners.try_emplace(track.owner, owner).first->second;
            if (!same)
                tracks.push_back({.type = track.type, .name = track.name, .owner = shared, .process = track.process});
            starts_.push_back(
                {static_cast<std::int32_t>(index), static_cast<std::int32_t>(tracks[index].spans.size())});
        }
    }

    void appendTrack(const Track& from, SpanRef start) {
        Track& track = whole_->tracks[start.track];
        for (Span span : from.spans) {
            span.startNs = moved(span.startNs);
            for (TextId* text : {&span.name, &span.stack, &span.module}) *text = texts_[*text];
            if (span.inputs != 0) span.inputs += firstInputs_;
            if (span.parent >= 0) span.parent += start.index;
            track.spans.push_back(span);
        }
        for (Allocation allocation : from.allocations) {
            allocation.timeNs = moved(allocation.timeNs);
            if (allocation.owner >= 0) allocation.owner += start.index;
            track.allocations.push_back(allocation);
        }
        for (const Launch& launch : from.launches) track.launches.push_back({moved(launch.call), moved(launch.owner)});
        if (track.deviceNs.empty() && from.deviceNs.empty()) return;
        track.deviceNs.resize(track.spans.size());
        std::ranges::copy(from.deviceNs, track.deviceNs.begin() + start.index);
    }

    Trace* whole_;
    const Trace* cycle_;
    std::int64_t beginNs_;
    std::vector<TextId> texts_;    ///< The whole's id for each of the cycle's.
    std::vector<SpanRef> starts_;  ///< Where each of the cycle's tracks begins in the whole.
    std::uint32_t firstInputs_ = 0;
};

/// `laterBaseNs` is how much later the cycle's clock began than the whole's.
void appendCycle(Trace& whole, const Trace& cycle, std::int64_t laterBaseNs) {
    const std::int64_t ownBeginNs = cycle.extent.beginNs + laterBaseNs;
    const bool overlaps = ownBeginNs < whole.extent.endNs;
    if (overlaps) whole.repairs.add(Damage::CyclesOverlap);
    const double pauseNs = static_cast<double>(ownBeginNs) - static_cast<double>(whole.extent.endNs);
    const std::int64_t beginNs =
        ownBeginNs <= whole.extent.endNs || pauseNs > kLongestPauseNs ? whole.extent.endNs + 1 : ownBeginNs;
    if (static_cast<double>(beginNs) + static_cast<double>(cycle.extent.lengthNs()) > kLatestTimeNs)
        throw TraceError("its cycles together last for decades");
    const std::set<std::string> earlier = processesOf(whole);
    if (!std::ranges::includes(earlier, processesOf(cycle)) && !earlier.empty())
        whole.repairs.add(Damage::OtherProcess);
    CycleAppender(whole, cycle, beginNs).append();
}

}  // namespace

void JobBuilder::endDocument(const Header& header) {
    Trace trace = std::exchange(builder_, {}).finish();
    job_.worldSize = std::max(job_.worldSize, header.worldSize);
    if (trace.tracks.empty()) {
        job_.repairs.add(trace.repairs);
        return;
    }
    trace.rank = header.rank;
    trace.deviceNames = header.deviceNames;
    cycles_.push_back({std::move(trace), header.baseTimeNs});
}

void JobBuilder::passOver(const std::string& file) {
    builder_ = {};
    job_.repairs.add(Damage::OtherFile, 1, file);
}

Job JobBuilder::finish() && {
    if (cycles_.empty()) throw TraceError("it holds no operator or kernel; the profiler recorded nothing");
    std::ranges::stable_sort(cycles_, {}, [](const Cycle& cycle) {
        return std::pair(cycle.trace.rank, cycle.baseTimeNs + cycle.trace.extent.beginNs);
    });
    std::int64_t baseTimeNs = 0;
    for (Cycle& cycle : cycles_) {
        Trace trace = std::move(cycle.trace);
        if (job_.ranks.empty() || job_.ranks.back().rank != trace.rank) {
            job_.ranks.push_back(std::move(trace));
            baseTimeNs = cycle.baseTimeNs;
        } else {
            appendCycle(job_.ranks.back(), trace, cycle.baseTimeNs - baseTimeNs);
        }
    }
    if (job_.ranks.size() > 1 && !job_.ranks.front().rank)
        throw TraceError("some of its traces name their rank and some do not, so they are not of one job");
    for (const Trace& trace : job_.ranks) job_.repairs.add(trace.repairs);
    return std::move(job_);
}

}  // namespace gfnprof::trace
