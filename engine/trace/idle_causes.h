#pragma once

#include <map>
#include <vector>

#include "trace/gpu_time.h"

namespace gfnprof::trace {

/// A time in which a GPU had nothing to do, and the launch that ended it.
struct HostGap {
    Range time;
    SpanRef launch;
};

/// Says what the threads of a trace were doing. In order of preference that is the DataLoader, the user's function with
/// its phase, the phase, or the outermost operator.
class Activities {
public:
    explicit Activities(const Trace& trace) : trace_(&trace) {}

    /// Each gap goes to what its launching thread did until the launch, and from then on to launching.
    std::vector<IdleCause> during(const std::vector<HostGap>& gaps);

private:
    struct Activity {
        TextId name = 0;
        IdleCause::Source source = IdleCause::Source::Unknown;

        bool operator==(const Activity&) const = default;
    };
    /// Each entry holds from its time until the next one's.
    using History = std::vector<std::pair<std::int64_t, Activity>>;
    struct Thread {
        History calls;
        History functions;
    };

    const Thread& threadOf(std::int32_t track);
    template <typename Name>
    static History historyOf(const Track& track, const Name& activityOf);
    /// Gives what a thread is doing at `stretch`'s beginning, and ends the stretch where that changes.
    Activity activityIn(const Thread& thread, Range& stretch);

    const Trace* trace_;
    Texts names_;
    std::map<std::int32_t, Thread> threads_;
};

}  // namespace gfnprof::trace
