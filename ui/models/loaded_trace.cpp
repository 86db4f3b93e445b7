#include "models/loaded_trace.h"

#include <utility>

#include "report/rank_findings.h"

namespace gfnprof::ui {

LoadedJob::LoadedJob(trace::Job read)
    : job(std::move(read)), ranks(trace::rankTimes(job.ranks)), findings(report::rankFindings(job, ranks)) {
    if (ranks.empty()) return;
    for (const trace::Trace& trace : job.ranks) std::ranges::move(trace::gpuTimes(trace), std::back_inserter(gpus));
}

LoadedTrace::LoadedTrace(std::shared_ptr<const LoadedJob> itsJob, std::size_t rankIndex)
    : job(std::move(itsJob)), index(rankIndex), trace(job->job.ranks[index]), memory(trace::memoryCurves(trace)) {
    for (const trace::Track& track : trace.tracks) {
        std::vector<Lane>& own = lanes.emplace_back();
        std::vector<std::uint8_t>& depths = laneOfSpan.emplace_back(track.spans.size());
        for (std::uint32_t place = 0; place < track.spans.size(); ++place) {
            const trace::Span& span = track.spans[place];
            std::size_t depth = span.parent < 0 ? 0 : std::min<std::size_t>(depths[span.parent] + 1, kMaxLanes);
            // Kernels and asynchronous ranges can overlap.
            while (depth < own.size() && track.spans[own[depth].back()].endNs() > span.startNs) ++depth;
            depths[place] = static_cast<std::uint8_t>(depth);
            if (depth == kMaxLanes) continue;
            if (depth == own.size()) own.emplace_back();
            own[depth].push_back(place);
        }
    }
    for (trace::TextId id = 0; id < trace.texts.size(); ++id)
        hues.push_back(static_cast<std::uint8_t>(hueOfCall(trace.texts[id])));
}

int hueOfCall(std::string_view name) {
    unsigned hash = 0;
    for (const char letter : name.substr(0, std::min<std::size_t>(name.find('#'), 60)))
        hash = (31 * hash) + static_cast<unsigned char>(letter);
    return static_cast<int>(hash % kCallHues);
}

}  // namespace gfnprof::ui
