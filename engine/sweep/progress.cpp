#include "sweep/progress.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "config/options.h"

namespace gfnprof {

Progress::Stage Progress::stageOf(const Started& started) {
    Stage stage{numbers_.size() + 1, started.config[opt::warmupIters], started.config[opt::nIterations],
                started.config.has(opt::torchCompileMode), started.settings[opt::profile]};
    if (config::repeatsAutomatically(started.settings))
        stage.automaticRepeat = started.settings.get(opt::repeat).value_or(0) + 1;
    // A baseline may be run again beside further cases of its group.
    const std::string key =
        started.config.key() + (stage.automaticRepeat > 0 ? "" : started.settings.textOr(opt::repeat));
    stage.caseNumber = numbers_.try_emplace(key, stage.caseNumber).first->second;
    return stage;
}

void Progress::apply(const std::string& runId, const Event& event) {
    Stage& stage = active_[runId];
    if (const auto* started = std::get_if<Started>(&event)) {
        stage = stageOf(*started);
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
    const auto* finished = std::get_if<Finished>(&event);
    hasJustEnded_ = finished != nullptr;
    if (finished == nullptr) return;
    ++outcomes_[finished->status];
    lastEnded_ = stage;
    active_.erase(runId);
}

const Progress::Stage& Progress::slowest() const {
    const auto found = std::ranges::min_element(active_, {}, [](const auto& entry) { return entry.second.done; });
    return found != active_.end() ? found->second : lastEnded_;
}

double Progress::fraction() const {
    const Stage& stage = slowest();
    return static_cast<double>(stage.done) / static_cast<double>(std::max<std::int64_t>(1, stage.warmup + stage.timed));
}

std::string Progress::caseText() const {
    const Stage& stage = hasJustEnded_ ? lastEnded_ : slowest();
    std::size_t first = stage.caseNumber;
    std::size_t last = first;
    for (const auto& [id, other] : active_) {
        first = hasJustEnded_ ? first : std::min(first, other.caseNumber);
        last = hasJustEnded_ ? last : std::max(last, other.caseNumber);
    }
    return (first == last ? "case " : "cases ") +
           text::span(static_cast<std::int64_t>(first), static_cast<std::int64_t>(last - first + 1)) + " of " +
           std::to_string(cases_) +
           (stage.automaticRepeat > 0 ? ", repeat " + text::grouped(stage.automaticRepeat) : "");
}

std::string Progress::outcomeText() const {
    std::vector<std::string> parts;
    parts.reserve(outcomes_.size() + 1);
    for (const auto& [status, count] : outcomes_) parts.push_back(std::to_string(count) + " " + toText(status));
    if (numbers_.size() < cases_) parts.push_back(std::to_string(cases_ - numbers_.size()) + " not started");
    return text::join(parts, ", ");
}

std::string Progress::stageText() const {
    const Stage& stage = slowest();
    if (stage.done == 0) return stage.compiles ? "compiling, which can take minutes" : "setting up";
    if (stage.done >= stage.warmup + stage.timed) return stage.profiles ? "profiling" : "evaluating";
    const std::string count = stage.done <= stage.warmup
                                  ? "warm-up " + text::grouped(stage.done) + "/" + text::grouped(stage.warmup)
                                  : text::grouped(stage.done - stage.warmup) + "/" + text::grouped(stage.timed);
    double seconds = 0;
    for (const auto& [id, other] : active_)
        seconds += other.recentMs / 1000 * static_cast<double>(other.warmup + other.timed - other.done);
    seconds = std::ceil(seconds);
    if (std::isnan(seconds)) return count + ", compiling";
    return count + ", " + (seconds < 100 ? text::fixed(seconds, 0) + " s" : text::duration(seconds)) + " left";
}

}  // namespace gfnprof
