#include "trace/launches.h"

#include <set>

namespace gfnprof::trace {
namespace {

/// The calls of one process, by their ids.
class CallIndex {
public:
    void addThread(const Track& thread, std::int32_t track) {
        for (std::int32_t index = 0; index < std::ssize(thread.spans); ++index) {
            const Span& span = thread.spans[index];
            if (span.kind != Kind::Runtime) {
                if (span.externalId != 0) operators_.try_emplace(span.externalId, SpanRef{track, index});
                continue;
            }
            std::int32_t caller = span.parent;
            if (caller >= 0 && thread.spans[caller].kind == Kind::Runtime) caller = thread.spans[caller].parent;
            if (span.link != 0)
                launches_.try_emplace(span.link, Launch{{track, index}, {track, caller >= 0 ? caller : index}});
        }
    }

    Launch find(const Span& kernel) const {
        const auto call = launches_.find(kernel.link);
        Launch launch = call != launches_.end() ? call->second : Launch();
        // In 2022 and 2023, a kernel's external id only repeated its correlation id.
        const bool repeats = kernel.externalId == kernel.link;
        if (const auto named = operators_.find(kernel.externalId); named != operators_.end() && !repeats)
            launch.owner = named->second;
        return launch;
    }

private:
    std::unordered_map<std::uint32_t, SpanRef> operators_;
    std::unordered_map<std::uint32_t, Launch> launches_;
};

using CallsByProcess = std::map<std::string, CallIndex>;

/// The processes that could have launched the kernel. One that has its launch counts for more than one that has only an
/// operator of its id.
std::vector<const CallIndex*> candidatesFor(const Span& kernel, const CallsByProcess& processes) {
    std::vector<const CallIndex*> withCall;
    std::vector<const CallIndex*> withOwner;
    for (const auto& [pid, calls] : processes) {
        const Launch launch = calls.find(kernel);
        if (launch.owner) (launch.call ? withCall : withOwner).push_back(&calls);
    }
    return withCall.empty() ? withOwner : withCall;
}

/// A device is a process's if the kernels with unique ids show that neither has to do with another.
std::map<std::string, const CallIndex*> processesByDevice(const Trace& trace, const CallsByProcess& processes) {
    std::map<std::string, std::set<const CallIndex*>> users;
    std::map<const CallIndex*, std::set<std::string>> devices;
    for (const Track& stream : trace.tracks) {
        if (stream.type != Track::Type::Stream) continue;
        for (const Span& kernel : stream.spans) {
            const std::vector<const CallIndex*> candidates = candidatesFor(kernel, processes);
            if (candidates.size() != 1) continue;
            users[stream.process].insert(candidates.front());
            devices[candidates.front()].insert(stream.process);
        }
    }
    std::map<std::string, const CallIndex*> owners;
    for (const auto& [device, its] : users) {
        if (its.size() == 1 && devices[*its.begin()].size() == 1) owners[device] = *its.begin();
    }
    return owners;
}

}  // namespace

void linkKernels(Trace& trace) {
    CallsByProcess processes;
    for (std::int32_t track = 0; track < std::ssize(trace.tracks); ++track) {
        const Track& thread = trace.tracks[track];
        if (thread.type == Track::Type::Thread) processes[thread.process].addThread(thread, track);
    }
    std::map<std::string, const CallIndex*> owners;
    if (processes.size() > 1) owners = processesByDevice(trace, processes);
    for (Track& stream : trace.tracks) {
        if (stream.type != Track::Type::Stream) continue;
        const CallIndex* known = processes.size() == 1 ? &processes.begin()->second : owners[stream.process];
        stream.launches.reserve(stream.spans.size());
        for (const Span& kernel : stream.spans) {
            const CallIndex* calls = known;
            if (calls == nullptr) {
                const std::vector<const CallIndex*> candidates = candidatesFor(kernel, processes);
                if (candidates.size() == 1) calls = candidates.front();
                if (candidates.size() > 1) trace.repairs.add(Damage::AmbiguousLaunch);
            }
            const SpanRef owner = stream.launches.emplace_back(calls != nullptr ? calls->find(kernel) : Launch()).owner;
            if (!owner) continue;
            Track& thread = trace.tracks[owner.track];
            thread.deviceNs.resize(thread.spans.size());
            std::int64_t& total = thread.deviceNs[owner.index];
            total = std::min(total, std::numeric_limits<std::int64_t>::max() / 2) + kernel.durationNs;
        }
    }
}

}  // namespace gfnprof::trace
