#include "trace/builder.h"

#include <sys/mman.h>

#include <memory>
#include <optional>
#include <utility>

#include "base/text.h"
#include "trace/event_kinds.h"
#include "trace/flops.h"
#include "trace/linking.h"
#include "trace/own_frames.h"
#include "trace/scanner.h"

namespace gfnprof::trace {
namespace {

/// About four months. With the limit on a start, no end or difference of times can overflow.
constexpr std::int64_t kMaxDurationNs = 10'000'000'000'000'000;

Track::Type trackTypeOf(Kind kind) {
    if (kind == Kind::Frame || kind == Kind::Module) return Track::Type::Frames;
    if (kind == Kind::Async) return Track::Type::Async;
    if (kind == Kind::Note) return Track::Type::Notes;
    return kind == Kind::Kernel ? Track::Type::Stream : Track::Type::Thread;
}

/// The first touch of each page is a fifth of the time of reading, so a long track moves rarely and has huge pages.
void grow(std::vector<Span>& spans) {
    constexpr std::size_t kHugePageBytes = 2U << 20U;
    std::vector<Span> larger;
    larger.reserve(4 * spans.size());
    void* start = larger.data();
    std::size_t bytes = larger.capacity() * sizeof(Span);
    if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr) ::madvise(start, bytes, MADV_HUGEPAGE);
    larger.assign(spans.begin(), spans.end());
    spans = std::move(larger);
}

std::uint32_t idIn(std::string_view text, std::int64_t offset = 0) {
    const auto id = text.empty() ? std::nullopt : integerOf(text);
    return id && *id >= 0 ? static_cast<std::uint32_t>(*id) + static_cast<std::uint32_t>(offset) : 0;
}

}  // namespace

TraceBuilder::Place& TraceBuilder::placeOf(const RawEvent& event) {
    if (lastPlace_ == nullptr || !sameText(lastPlace_->tid, event.tid) || !sameText(lastPlace_->pid, event.pid)) {
        const auto [entry, isNew] =
            placeByKey_.try_emplace(std::string(event.pid) + '\n' + std::string(event.tid), places_.size());
        if (isNew) places_.push_back({std::string(event.pid), std::string(event.tid)});
        lastPlace_ = &places_[entry->second];
    }
    return *lastPlace_;
}

Track& TraceBuilder::trackOf(Place& place, Kind kind) {
    const auto [entry, isNew] = place.tracks.try_emplace(trackTypeOf(kind), trace_.tracks.size());
    if (isNew) trace_.tracks.push_back({entry->first});
    return trace_.tracks[entry->second];
}

std::uint32_t TraceBuilder::inputsOf(const RawEvent& event, TextId name) {
    const TextId shapes = trace_.texts.idOf(event.shapes);
    const bool counted = countsFlops(event.name);
    // A convolution's arithmetic also depends on its stride and padding.
    const TextId kind = event.name == "aten::conv2d" ? trace_.texts.idOf(event.values) : name;
    const TextId types = isMatrixProduct(event.name) ? trace_.texts.idOf(event.types) : 0;
    const auto [entry, isNew] =
        inputsByKey_.try_emplace({shapes, counted ? kind : 0, types}, static_cast<std::uint32_t>(trace_.inputs.size()));
    if (isNew) trace_.inputs.push_back({shapes, counted ? flopsOf(event.name, event.shapes, event.values) : 0, types});
    return entry->second;
}

std::uint32_t TraceBuilder::launchInputsOf(const RawEvent& event) {
    const TextId group = trace_.texts.idOf(event.processGroup);
    const auto [entry, isNew] = launchInputsByKey_.try_emplace(
        {trace_.texts.idOf(event.blocksPerSm), trace_.texts.idOf(event.occupancy), group},
        static_cast<std::uint32_t>(trace_.inputs.size()));
    if (isNew) {
        Inputs& inputs = trace_.inputs.emplace_back();
        inputs.processGroup = group;
        inputs.blocksPerSm = text::parseReal(event.blocksPerSm).value_or(inputs.blocksPerSm);
        inputs.occupancyPercent = text::parseReal(event.occupancy).value_or(inputs.occupancyPercent);
    }
    return entry->second;
}

TextId TraceBuilder::nameOf(std::string_view name) {
    if (name.empty()) return 0;
    const auto letter = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(name[at])}; };
    const std::size_t size = name.size();
    auto& [text, id] =
        recentNames_[((131 * size) + (31 * letter(size - 1)) + (7 * letter(3 * size / 4)) + letter(size / 2)) %
                     kRecentNames];
    if (!sameText(text, name)) {
        id = trace_.texts.idOf(name);
        text = trace_.texts[id];
    }
    return id;
}

Span TraceBuilder::spanOf(const RawEvent& event, Kind kind, std::int64_t startNs) {
    std::string_view name = event.name;
    if (kind == Kind::Frame || kind == Kind::Module) {
        for (const std::string_view prefix : {kOwnFrame, kOwnModule, kPythonModule}) {
            if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
        }
        // An object's address would make each call of a built-in method a name of its own.
        if (name.starts_with("<built-in")) name = name.substr(0, name.find(" at 0x"));
    }
    Span span{.startNs = startNs, .name = nameOf(name), .externalId = idIn(event.externalId), .kind = kind};
    if (!event.shapes.empty() && event.shapes != "[]") span.inputs = inputsOf(event, span.name);
    if (kind == Kind::Kernel) {
        span.work = workOf(event);
        span.inputs = launchInputsOf(event);
    }
    if (!event.stack.empty()) span.stack = trace_.texts.idOf(event.stack);
    if (!event.module.empty()) span.module = trace_.texts.idOf(event.module);
    span.link = kind == Kind::Runtime || kind == Kind::Kernel ? idIn(event.correlation) : idIn(event.sequence, 1);
    span.backward = idIn(event.forwardThread) > 0;
    return span;
}

void TraceBuilder::addAllocation(const RawEvent& event, std::int64_t timeNs) {
    constexpr std::int64_t most = 100'000'000'000'000;
    const auto bytes = integerOf(event.bytes);
    if (!bytes || *bytes > most || *bytes < -most) {
        repairs().add(Damage::Incomplete);
        return;
    }
    // c10's device types for the CPU, MKL-DNN and IDEEP.
    const std::int64_t type = integerOf(event.deviceType).value_or(0);
    const bool onCpu = type == 0 || type == 2 || type == 5;
    const auto device = static_cast<std::int32_t>(std::clamp<std::int64_t>(idIn(event.deviceId), 0, 1023));
    trackOf(placeOf(event), Kind::Operator)
        .allocations.push_back({timeNs, *bytes, integerOf(event.totalBytes).value_or(-1), -1, onCpu ? -1 : device});
}

[[gnu::flatten]] void TraceBuilder::add(const RawEvent& event) {
    const char phase = event.phase.size() == 1 ? event.phase.front() : '\0';
    if (phase == 'M') addMetadata(event);
    if (phase == '\0' && !event.duration.empty()) repairs().add(Damage::Incomplete);
    const bool isAllocation = (phase == 'i' || phase == 'I') && event.name == "[memory]";
    if (phase != 'X' && phase != 'B' && phase != 'E' && !isAllocation) return;

    const auto startNs = nanosecondsOf(event.start);
    const std::int64_t durationNs = phase == 'X' ? nanosecondsOf(event.duration).value_or(-1) : 0;
    if (!startNs || durationNs < 0 || durationNs > kMaxDurationNs || (event.name.empty() && phase != 'E')) {
        repairs().add(Damage::Incomplete);
    } else if (isAllocation) {
        addAllocation(event, *startNs);
    } else {
        addCall(event, phase, *startNs, durationNs);
    }
}

void TraceBuilder::addCall(const RawEvent& event, char phase, std::int64_t startNs, std::int64_t durationNs) {
    const auto kind = kindOf(event);
    Place& place = placeOf(event);
    if (!place.isSurelyThread) place.isSurelyThread = isSurelyOfThread(event);
    if (kind == Kind::Note && phase != 'E' && isOfOtherDevice(event.category))
        repairs().add(Damage::OtherDevice, 1, std::string(event.category));
    if (phase != 'X') {
        // One that is to be left out still needs its partner, and goes by having no name.
        place.edges.emplace_back(kind ? spanOf(event, *kind, startNs) : Span{startNs}, phase == 'B');
    } else if (kind) {
        std::vector<Span>& spans = trackOf(place, *kind).spans;
        if (spans.size() == spans.capacity()) grow(spans);
        spans.emplace_back(spanOf(event, *kind, startNs)).durationNs = durationNs;
    }
}

void TraceBuilder::addMetadata(const RawEvent& event) {
    if (event.name == "thread_name") placeOf(event).name = event.label;
    if (event.name != "process_name" && event.name != "process_labels") return;
    Process& process = processes_[std::string(event.pid)];
    (event.name == "process_name" ? process.name : process.label) = event.label;
}

void TraceBuilder::setOtherDevicesApart() {
    bool knowsAnyThread = false;
    for (const Place& place : places_) {
        Process& process = processes_[place.pid];
        process.hasThread |= place.isSurelyThread;
        process.hasKernels |= place.tracks.contains(Track::Type::Stream);
        knowsAnyThread |= place.isSurelyThread;
    }
    for (Place& place : places_) {
        const Process& process = processes_[place.pid];
        const auto calls = place.tracks.find(Track::Type::Thread);
        if (calls == place.tracks.end() || process.hasThread || process.label == "CPU" || place.pid.empty()) continue;
        Track& track = trace_.tracks[calls->second];
        const bool isDevice = process.hasKernels || namesDevice(process.name) || namesDevice(process.label);
        if (track.spans.empty() || (!isDevice && !knowsAnyThread)) continue;
        place.otherDevice = text::sentences({process.name, process.label});
        if (place.otherDevice.empty()) place.otherDevice = "process " + place.pid;
        repairs().add(Damage::OtherDevice, std::ssize(track.spans), place.otherDevice);
        std::vector<Span> spans = std::exchange(track.spans, {});
        for (Span& span : spans) span.kind = Kind::Note;
        std::ranges::copy(spans, std::back_inserter(trackOf(place, Kind::Note).spans));
    }
}

void TraceBuilder::pairEdges(Place& place) {
    std::ranges::stable_sort(place.edges,
                             [](const auto& a, const auto& b) { return a.first.startNs < b.first.startNs; });
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < place.edges.size(); ++index) {
        auto& [edge, begins] = place.edges[index];
        edge.durationNs = -1;
        if (begins) {
            open.push_back(index);
        } else if (open.empty()) {
            repairs().add(Damage::Unmatched);
        } else {
            Span& begun = place.edges[open.back()].first;
            begun.durationNs = edge.startNs - begun.startNs;
            open.pop_back();
        }
    }
    repairs().add(Damage::Unmatched, std::ssize(open));
    for (const auto& [span, begins] : place.edges) {
        if (span.durationNs > kMaxDurationNs) repairs().add(Damage::Incomplete);
        if (span.durationNs >= 0 && span.durationNs <= kMaxDurationNs && span.name != 0)
            trackOf(place, span.kind).spans.push_back(span);
    }
}

void TraceBuilder::nameTracks(const Place& place) {
    const std::string stream = place.tid.starts_with("stream") ? place.tid : "stream " + place.tid;
    const std::string thread = place.name.empty() ? "thread " + place.tid : place.name;
    for (const auto& [type, index] : place.tracks) {
        Track& track = trace_.tracks[index];
        track.owner = place.tracks.begin()->second;
        const bool onDevice = type == Track::Type::Stream || type == Track::Type::Notes;
        track.process = plainNumber(place.pid);
        track.name = onDevice ? "GPU " + track.process + ", " + stream : thread;
        if (type == Track::Type::Frames) track.name += ", source";
        if (type == Track::Type::Async) track.name += ", asynchronous";
        if (type != Track::Type::Notes) continue;
        const bool isOfStream = place.tracks.contains(Track::Type::Stream);
        track.name = isOfStream
                         ? track.name + ", annotations"
                         : (place.otherDevice.empty() ? "process " + place.pid : place.otherDevice) + ", " + thread;
    }
}

Trace TraceBuilder::finish() && {
    for (Place& place : places_) pairEdges(place);
    setOtherDevicesApart();
    for (const Place& place : places_) nameTracks(place);
    link(trace_);
    return std::move(trace_);
}

}  // namespace gfnprof::trace
