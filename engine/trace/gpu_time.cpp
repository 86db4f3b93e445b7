#include "trace/gpu_time.h"

#include "trace/idle_causes.h"

namespace gfnprof::trace {
namespace {

constexpr std::int64_t kLongGapNs = 30'000;

/// The time that the union of ranges covers, which must come in the order of their starts.
class Cover {
public:
    void add(Range range) {
        coveredNs_ += static_cast<double>(std::max<std::int64_t>(0, range.endNs - std::max(untilNs_, range.beginNs)));
        untilNs_ = std::max(untilNs_, range.endNs);
    }
    double ns() const { return coveredNs_; }
    std::int64_t untilNs() const { return untilNs_; }

private:
    double coveredNs_ = 0;
    std::int64_t untilNs_ = Range().beginNs;
};

class DeviceAccount {
public:
    explicit DeviceAccount(const Trace& trace) : trace_(&trace) {}

    void add(const DeviceWork& work) {
        const std::size_t cycle = trace_->cycleAt(work.time.beginNs);
        if (cycle_ == cycle && work.time.beginNs > all_.untilNs()) addGap({all_.untilNs(), work.time.beginNs}, work);
        cycle_ = cycle;
        const Work kind = (*trace_)[work.place].work;
        all_.add(work.time);
        if (kind != Work::Copy) computeOrCommunication_.add(work.time);
        if (kind == Work::Compute) compute_.add(work.time);
        if (kind == Work::Communication) communication_.add(work.time);
    }

    GpuTime finish(const std::string& device, Activities& activities) const {
        const auto name = trace_->deviceNames.find(device);
        return {.rank = trace_->rank,
                .device = device,
                .name = name != trace_->deviceNames.end() ? name->second : "",
                .spanUs = (all_.ns() + hostNs_ + betweenKernelsNs_ + otherNs_) / 1000,
                .computeUs = compute_.ns() / 1000,
                .communicationUs = communication_.ns() / 1000,
                .exposedCommunicationUs = (computeOrCommunication_.ns() - compute_.ns()) / 1000,
                .exposedCopyUs = (all_.ns() - computeOrCommunication_.ns()) / 1000,
                .idleHostUs = hostNs_ / 1000,
                .idleBetweenKernelsUs = betweenKernelsNs_ / 1000,
                .idleOtherUs = otherNs_ / 1000,
                .causes = activities.during(hostGaps_),
                .longestOtherGap = longestOtherGap_};
    }

private:
    void addGap(Range gap, const DeviceWork& next) {
        const SpanRef launch = next.launch.call ? next.launch.call : next.launch.owner;
        if (launch && (*trace_)[launch].startNs > gap.beginNs) {
            hostNs_ += static_cast<double>(gap.lengthNs());
            hostGaps_.push_back({gap, launch});
        } else if (gap.lengthNs() < kLongGapNs) {
            betweenKernelsNs_ += static_cast<double>(gap.lengthNs());
        } else {
            otherNs_ += static_cast<double>(gap.lengthNs());
            longestOtherGap_ = std::ranges::max(longestOtherGap_, gap, {}, &Range::lengthNs);
        }
    }

    const Trace* trace_;
    std::optional<std::size_t> cycle_;  ///< Of the last work.
    Cover all_;
    Cover compute_;
    Cover communication_;
    Cover computeOrCommunication_;
    double hostNs_ = 0;
    double betweenKernelsNs_ = 0;
    double otherNs_ = 0;
    std::vector<HostGap> hostGaps_;
    Range longestOtherGap_{0, 0};
};

std::vector<DeviceWork> workAround(const Trace& trace, Part part) {
    std::vector<DeviceWork> own = deviceWork(trace, part);
    if (part.isWhole() || part.cutsKernels) return own;
    const auto deviceOf = [&](const DeviceWork& work) -> const std::string& {
        return trace.tracks[work.place.track].process;
    };
    std::map<std::string, Range> spans;
    for (const DeviceWork& work : own) {
        Range& span = spans.try_emplace(deviceOf(work), work.time).first->second;
        span.endNs = std::max(span.endNs, work.time.endNs);
    }
    std::vector<DeviceWork> all;
    for (const auto& [device, span] : spans) {
        for (const DeviceWork& work : deviceWork(trace, {span, true})) {
            if (deviceOf(work) == device) all.push_back(work);
        }
    }
    return all;
}

}  // namespace

std::vector<GpuTime> gpuTimes(const Trace& trace, Part part) {
    std::map<std::string, DeviceAccount> accounts;
    for (const DeviceWork& each : workAround(trace, part))
        accounts.try_emplace(trace.tracks[each.place.track].process, trace).first->second.add(each);
    Activities activities(trace);
    std::vector<GpuTime> times;
    times.reserve(accounts.size());
    for (const auto& [device, account] : accounts) times.push_back(account.finish(device, activities));
    // This puts device 2 before device 10.
    std::ranges::stable_sort(times, {}, [](const GpuTime& time) { return time.device.size(); });
    return times;
}

}  // namespace gfnprof::trace
