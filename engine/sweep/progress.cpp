#include "sweep/progress.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gfnprof {

void Progress::apply(const std::string& runId, const Event& event) {
    Stage& stage = active_[runId];
    if (const auto* started = std::get_if<Started>(&event)) {
        stage = {++begun_, started->config[opt::warmupIters], started->config[opt::nIterations],
                 started->config.has(opt::torchCompileMode), started->settings[opt::profile]};
    } else if (const auto* iteration = std::get_if<Iteration>(&event)) {
        // Iterations slow down as trajectories lengthen, so the estimate forgets: it averages the last quarter or so.
        ++stage.done;
        const double weight = std::min(1.0, 4 / static_cast<double>(stage.done));
        stage.recentMs = std::isnan(stage.recentMs) ? iteration->ms : std::lerp(stage.recentMs, iteration->ms, weight);
    } else if (const auto* resumed = std::get_if<Resumed>(&event)) {
        stage.done = resumed->iteration;
    } else if (std::holds_alternative<Compilation>(event)) {
        stage.recentMs = kNaN;  // That iteration says nothing of the pace.
    }
    current_ = stage;
    if (const auto* finished = std::get_if<Finished>(&event)) {
        ++outcomes_[finished->status];
        active_.erase(runId);
    }
}

double Progress::fraction() const {
    return static_cast<double>(current_.done) /
           static_cast<double>(std::max<std::int64_t>(1, current_.warmup + current_.timed));
}

std::string Progress::caseText() const {
    return "case " + std::to_string(current_.caseNumber) + " of " + std::to_string(cases_);
}

std::string Progress::outcomeText() const {
    std::vector<std::string> parts;
    parts.reserve(outcomes_.size() + 1);
    for (const auto& [status, count] : outcomes_) parts.push_back(std::to_string(count) + " " + toText(status));
    if (begun_ < cases_) parts.push_back(std::to_string(cases_ - begun_) + " not started");
    return text::join(parts, ", ");
}

std::string Progress::stageText() const {
    if (current_.done == 0) return current_.compiles ? "compiling, which can take minutes" : "setting up";
    if (current_.done >= current_.warmup + current_.timed) return current_.profiles ? "profiling" : "evaluating";
    const std::string count =
        current_.done <= current_.warmup
            ? "warm-up " + text::grouped(current_.done) + "/" + text::grouped(current_.warmup)
            : text::grouped(current_.done - current_.warmup) + "/" + text::grouped(current_.timed);
    const double seconds =
        std::ceil(current_.recentMs / 1000 * static_cast<double>(current_.warmup + current_.timed - current_.done));
    if (std::isnan(seconds)) return count + ", compiling";
    return count + ", " + (seconds < 100 ? text::fixed(seconds, 0) + " s" : text::duration(seconds)) + " left";
}

}  // namespace gfnprof
