#include "models/loaded_trace.h"

#include <utility>

namespace gfnprof::ui {

LoadedTrace::LoadedTrace(trace::Trace read) : trace(std::move(read)), memory(trace::memoryCurves(trace)) {
    for (const trace::Track& track : trace.tracks) {
        std::vector<Lane>& own = lanes.emplace_back();
        std::vector<std::uint8_t> depths(track.spans.size());
        for (std::uint32_t index = 0; index < track.spans.size(); ++index) {
            const std::int32_t parent = track.spans[index].parent;
            const std::size_t depth = parent < 0 ? 0 : std::min<std::size_t>(depths[parent] + 1, kMaxLanes);
            depths[index] = static_cast<std::uint8_t>(depth);
            if (depth == kMaxLanes) continue;
            if (depth == own.size()) own.emplace_back();
            own[depth].push_back(index);
        }
    }
}

}  // namespace gfnprof::ui
