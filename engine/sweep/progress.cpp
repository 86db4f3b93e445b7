#include "sweep/progress.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gfnprof {

void Progress::apply(const Event& event) {
    if (const auto* started = std::get_if<Started>(&event)) {
        ++begun_;
        warmup_ = started->config.get(opt::warmupIters).value_or(0);
        timed_ = started->config.get(opt::nIterations).value_or(0);
        compiles_ = started->config.has(opt::torchCompileMode);
        profiles_ = started->settings[opt::profile];
        done_ = 0;
        recentMs_ = kNaN;
    } else if (const auto* iteration = std::get_if<Iteration>(&event)) {
        // Iterations slow down as trajectories lengthen, so the estimate forgets: it averages the last quarter or so.
        ++done_;
        const double weight = std::min(1.0, 4 / static_cast<double>(done_));
        recentMs_ = std::isnan(recentMs_) ? iteration->ms : std::lerp(recentMs_, iteration->ms, weight);
    } else if (const auto* resumed = std::get_if<Resumed>(&event)) {
        done_ = resumed->iteration;
    } else if (std::holds_alternative<Compilation>(event)) {
        recentMs_ = kNaN;  // That iteration says nothing of the pace.
    } else if (const auto* finished = std::get_if<Finished>(&event)) {
        ++outcomes_[finished->status];
    }
}

double Progress::fraction() const {
    return static_cast<double>(done_) / static_cast<double>(std::max<std::int64_t>(1, warmup_ + timed_));
}

double Progress::secondsLeft() const {
    return recentMs_ / 1000 * static_cast<double>(warmup_ + timed_ - done_);
}

std::string Progress::caseText() const {
    return "case " + std::to_string(std::max<std::size_t>(begun_, 1)) + " of " + std::to_string(cases_);
}

std::string Progress::outcomeText() const {
    std::vector<std::string> parts;
    parts.reserve(outcomes_.size() + 1);
    for (const auto& [status, count] : outcomes_) parts.push_back(std::to_string(count) + " " + toText(status));
    if (begun_ < cases_) parts.push_back(std::to_string(cases_ - begun_) + " not started");
    return text::join(parts, ", ");
}

std::string Progress::stageText() const {
    if (done_ == 0) return compiles_ ? "compiling, which can take minutes" : "setting up";
    if (done_ >= warmup_ + timed_) return profiles_ ? "profiling" : "evaluating";
    const std::string count = done_ <= warmup_ ? "warm-up " + text::grouped(done_) + "/" + text::grouped(warmup_)
                                               : text::grouped(done_ - warmup_) + "/" + text::grouped(timed_);
    const double seconds = std::ceil(secondsLeft());
    if (std::isnan(seconds)) return count + ", compiling";
    return count + ", " + (seconds < 100 ? text::fixed(seconds, 0) + " s" : text::duration(seconds)) + " left";
}

}  // namespace gfnprof
