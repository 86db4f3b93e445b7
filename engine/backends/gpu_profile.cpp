#include "backends/gpu_profile.h"

#include <algorithm>

#include "base/text.h"

namespace gfnprof {
namespace {

constexpr std::size_t kMostComplaints = 3;

}  // namespace

void GpuProfileCheck::noteOutput(std::string_view line) {
    // Kineto's lines are like "WARNING:2026-01-31 12:00:00 71:71 init.cpp:116] CUPTI initialization failed".
    const auto has = [&](std::string_view words) { return line.find(words) != std::string_view::npos; };
    const std::size_t endOfPrefix = line.find("] ", line.find(".cpp:"));
    if (endOfPrefix == std::string_view::npos) return;
    const std::string message(line.substr(endOfPrefix + 2, 300));
    if (has("Exceeded max GPU buffer count") || (has("] Dropped ") && has(" activity records"))) {
        if (loss_.empty()) loss_ = message;
    } else if ((has("WARNING:") || has("ERROR:")) && complaints_.size() < kMostComplaints &&
               std::ranges::count(complaints_, message) == 0) {
        complaints_.push_back(message);
    }
}

std::optional<std::string> GpuProfileCheck::whyIncomplete(const trace::Trace& trace) const {
    if (!loss_.empty()) {
        return "the profile of the GPU lacks some of its kernels. The profiler said: " + loss_ +
               ". Lower --profile-warmup-steps and --profile-active-steps";
    }
    if (trace.has(trace::Track::Type::Stream)) return std::nullopt;
    return "the profile of the GPU has no kernels. " +
           (complaints_.empty() ? "The profiler gave no cause; another tool, such as Nsight, may be using CUPTI"
                                : "The profiler said: " + text::join(complaints_, "; ")) +
           ". The case can be timed without --profile";
}

}  // namespace gfnprof
