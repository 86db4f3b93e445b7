#include "sweep/repeats.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "compare/comparison.h"
#include "config/options.h"
#include "record/result_file.h"
#include "report/labels.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

/// Automatic repeats beyond these only time, since each profile takes seconds and megabytes.
constexpr std::int64_t kProfiledRepeats = 3;

}  // namespace

double secondsForRepeats(const Values& settings) {
    constexpr double kUsualAutomaticSeconds = 120;
    return settings.get(opt::maxSeconds)
        .value_or(config::repeatsAutomatically(settings) ? kUsualAutomaticSeconds : HUGE_VAL);
}

Repeats::Repeats(CaseGroup group, std::size_t sweepSize)
    : group_(std::move(group)),
      sweepSize_(sweepSize),
      settings_(group_.front().front().toRun.settings),
      isAutomatic_(config::repeatsAutomatically(settings_)),
      goal_(isAutomatic_ ? settings_[opt::precision] / 100 : 0) {}

std::optional<PlannedCases> Repeats::next() {
    isOver_ = isOver_ || isDone() || !hasTimeForAnother();
    if (isOver_) return std::nullopt;
    PlannedCases cases = begun_ < std::ssize(group_) ? group_[begun_] : anotherRepeat();
    ++begun_;
    return cases;
}

bool Repeats::isDone() const {
    if (begun_ < std::ssize(group_)) return false;
    if (!isAutomatic_ || wasSkipped_ || begun_ == config::kMaxRepeats) return true;
    // A case whose partners have failed has nothing left to be compared with.
    if (anotherRepeat().size() < (hasLostACase_ ? 2 : 1)) return true;
    return goal_.isMet();
}

bool Repeats::hasTimeForAnother() const {
    const double limit = secondsForRepeats(settings_);
    if (spentSeconds_ + lastSeconds_ <= limit) return true;
    if (completed_.empty()) return false;  // Each run has its own reason.
    const std::string group = " of " + sharedLabel(pointersTo(completed_));
    std::string outcome = ", of the " + text::grouped(std::ssize(group_)) + " that were asked for";
    if (isAutomatic_) {
        const double reach = widestReach();
        if (reach <= settings_[opt::precision] / 100) return false;
        outcome = std::isinf(reach) ? ", which gives no interval"
                                    : ". The widest interval is ±" + text::significant(100 * reach) +
                                          "%, and --precision is " + text::exact(settings_[opt::precision]) + "%";
    }
    log::warning(text::exact(limit) + " s were time for " + text::counted(begun_, "repeat") + group + outcome +
                 ". --max-seconds gives more.");
    return false;
}

double Repeats::secondsAllowed() const {
    return begun_ == 1 ? settings_.get(opt::maxSeconds).value_or(HUGE_VAL) : HUGE_VAL;
}

PlannedCases Repeats::anotherRepeat() const {
    PlannedCases cases;
    for (const PlannedCase& first : group_.front()) {
        if (std::ranges::count(droppedPositions_, first.position) > 0) continue;
        PlannedCase& again = cases.emplace_back(first);
        again.position += static_cast<std::size_t>(begun_) * sweepSize_;
        again.toRun.id = idOfAutomaticRepeat(first.toRun.id, begun_);
        again.toRun.settings.set(opt::repeat, begun_);
        if (begun_ >= kProfiledRepeats) again.toRun.settings.set(opt::profile, false);
    }
    return cases;
}

void Repeats::noteRun(const PlannedCase& planned, const Run& run) {
    wasSkipped_ |= run.status == Status::Stopped;
    hasLostACase_ |= run.status == Status::Failed;
    // One that was cut short for lack of time would be cut elsewhere the next time.
    if (run.status != Status::Completed || run.ranOutOfTime())
        droppedPositions_.push_back(planned.position % sweepSize_);
    if (run.status != Status::Completed) return;
    completed_.push_back({.id = run.id,
                          .status = run.status,
                          .config = run.config,
                          .settings = run.settings,
                          .machine = run.machine,
                          .summary = run.summary,
                          .turns = run.turns,
                          .brief = true});
}

void Repeats::noteEnd(double seconds) {
    lastSeconds_ = seconds;
    spentSeconds_ += seconds;
    if (isAutomatic_) goal_.noteRepeat(widestReach());
}

/// Goes over the speed-ups that the command and the window would show, or takes the time of a case that is alone.
double Repeats::widestReach() const {
    double widest = completed_.empty() ? HUGE_VAL : 0;
    const auto widen = [&](const stats::Estimate& estimate) {
        widest = std::isnan(estimate.reach()) ? HUGE_VAL : std::max(widest, estimate.reach());
    };
    for (const bool prefersEager : {false, true}) {
        const compare::Comparison comparison =
            compare::compareRuns(pointersTo(completed_), {.prefersEager = prefersEager});
        if (comparison.rows.size() == 1) widen(comparison.rows.front().candidate->medianMs());
        for (const compare::Row& row : comparison.rows) {
            const auto isShort = [&](const compare::Case* side) { return std::ssize(side->runs) < begun_; };
            // A case that has failed gets no more repeats, so its interval cannot narrow.
            if (row.baseline == nullptr || isShort(row.candidate) || isShort(row.baseline)) continue;
            widen(row.speedup.typical);
            widen(row.speedup.total);
        }
    }
    return widest;
}

}  // namespace gfnprof
