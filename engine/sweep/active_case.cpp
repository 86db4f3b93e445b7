#include "sweep/active_case.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/same_case.h"
#include "library/checkpoints.h"
#include "report/remarks.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

/// Pinned memory changes the timing, so where it is used it is one of the options that define the result.
void resolvePinning(config::Case& toRun) {
    const bool pins = toRun.settings[opt::pinMemory] && toRun.config[opt::device].starts_with("cuda") &&
                      toRun.config[opt::rolloutWorkers] > 0;
    toRun.settings.set(opt::pinMemory, pins);
    if (pins) toRun.config.set(opt::pinMemory, true);
}

}  // namespace

ActiveCase::ActiveCase(config::Case toRun, std::optional<Run> earlier, Backend& backend, const Library& library,
                       const std::atomic<bool>& stop, SweepListener listener, Trackers* trackers)
    : case_(std::move(toRun)),
      stop_(&stop),
      recorder_(library, std::move(listener)),
      warmup_(case_.config[opt::warmupIters]),
      planned_(warmup_ + case_.config[opt::nIterations]) {
    case_.folder = library.folder() / case_.id;
    case_.config = backend.resolve(case_.config);
    if (!config::runsScript(case_.config)) resolvePinning(case_);
    attempt([&] { open(std::move(earlier), backend, trackers); });
}

void ActiveCase::open(std::optional<Run> earlier, Backend& backend, Trackers* trackers) {
    const bool resumes = earlier && !earlier->damaged;
    if (resumes) {
        recorder_.adopt(std::move(*earlier));
        const Run& run = recorder_.run();
        if (const auto other = config::firstDifference(run.config, case_.config))
            throw std::runtime_error("the run of this id was made with " + *other);
        if (run.status == Status::Running) throw std::runtime_error("it is " + std::string(kRunningElsewhere));
        recorder_.reopen();
        if (run.unread) log::warning(run.id + ": " + describeUnreadLines(run) + " It goes on from before that line.");
        case_.config = run.config;
        case_.settings.erase(opt::sweep);
        case_.settings.erase(opt::repeat);
        done_ = checkpointedAt_ = Checkpoints(case_.folder).fallBackTo(run.iterationsSure(), case_.config);
    } else if (earlier) {
        recorder_.adopt({.id = case_.id, .started = timestamp(), .config = case_.config, .settings = case_.settings});
        throw std::runtime_error(earlier->reason + ". --do-not-load-checkpoint starts afresh");
    } else {
        recorder_.begin({case_.id, timestamp(), case_.config, case_.settings, backend.machine(case_.config)});
    }
    if (auto reason = config::whySkipped(case_.config)) throw SessionEnded({Status::Skipped, std::move(*reason)});

    // Going back to the checkpoint waits for this, so that a backend that cannot start costs no iteration.
    onFirstEvent_ = [this, resumes, trackers, machine = resumes ? backend.machine(case_.config) : Values()] {
        if (resumes) recorder_.resume(done_, case_.settings, machine);
        if (trackers != nullptr) trackers->send(case_.folder, case_.settings, case_.place);
    };
    session_ = backend.open(case_, *stop_, [this](Event event) { receive(std::move(event)); });
    if (done_ > 0) rehearse();
}

void ActiveCase::receive(Event event) {
    if (onFirstEvent_) std::exchange(onFirstEvent_, nullptr)();
    auto* iteration = std::get_if<Iteration>(&event);
    if (rehearsal_ && iteration != nullptr) rehearsal_->ms.push_back(iteration->ms);
    if (rehearsal_ && (iteration != nullptr || std::holds_alternative<Compilation>(event))) return;
    if (iteration != nullptr) {
        iteration->warmup = done_ < warmup_;
        trainingSeconds_ += iteration->ms / 1000;
        ++done_;
    }
    recorder_.record(event);
    // A script may well skip a step whose loss is not finite, or have no loss that can be seen.
    if (iteration != nullptr && !std::isfinite(iteration->loss) && !config::runsScript(case_.config)) {
        throw std::runtime_error("the loss is " + std::string(std::isnan(iteration->loss) ? "NaN" : "infinite") +
                                 " at iteration " + std::to_string(done_) +
                                 (done_ > 1 ? "; lower the learning rates, or use --debug to find the cause"
                                            : ", before any update; check the options of the reward and the "
                                              "environment, or use --debug to find the cause"));
    }
}

/// A new session is as cold as the first was, so it makes the warm-up that it has missed, and then undoes it.
void ActiveCase::rehearse() {
    const auto readCheckpoint = [this] { return Checkpoints(case_.folder).read(done_); };
    session_->restore(readCheckpoint);
    rehearsal_.emplace();
    const std::int64_t count = done_ < planned_ ? std::min(done_, warmup_) : 0;
    for (std::int64_t made = 0; made < count && !*stop_; ++made) session_->advance(done_ + made, 1, true);
    session_->restore(readCheckpoint);
    receive(std::exchange(rehearsal_, std::nullopt).value_or(Rehearsal()));
    trainingSeconds_ = (stats::sum(recorder_.run().warmup.ms) + stats::sum(recorder_.run().timed.ms)) / 1000;
}

void ActiveCase::advance(std::int64_t count) {
    const std::int64_t first = done_;
    const std::int64_t target = done_ + std::min(count, planned_ - done_);
    while (canAdvance() && done_ < target) attempt([&] { advanceTowards(target); });
    if (!case_.group.empty() && first >= warmup_ && done_ > first)
        attempt([&] { recorder_.record(Turn{case_.group, first, done_ - first}); });
}

void ActiveCase::keepToCore(int core) {
    // The record has what a child has made of `auto`.
    const Values& config = recorder_.run().config;
    if (session_ && config[opt::device] == "cpu" && config[opt::threads] == 1 && config[opt::rolloutWorkers] == 0)
        session_->keepToCore(core);
}

void ActiveCase::endForLackOfTime() {
    if (canAdvance()) attempt([&] { cutShort(std::string(kOutOfTime)); });
}

void ActiveCase::cutShort(const std::string& cause) {
    whyShort_ = cause + " after ";
    if (done_ <= warmup_) {
        whyShort_ += text::grouped(done_) + " of " + text::counted(warmup_, "warm-up iteration");
        return;
    }
    whyShort_ += text::grouped(done_ - warmup_) + " of " + text::counted(planned_ - warmup_, "timed iteration");
    planned_ = done_;
    // Later iterations take longer, so this must not pass for a repeat of the whole case.
    recorder_.record(Described{{{std::string(opt::nIterations), done_ - warmup_}}});
}

/// Does what is due now, and trains until something else is.
void ActiveCase::advanceTowards(std::int64_t target) {
    const auto isDue = [&](std::int64_t period) {
        if (period > 0) target = std::min(target, done_ + period - (done_ % period));
        return period > 0 && done_ % period == 0;
    };
    // The iteration after an evaluation starts with cold caches. At one in fifty, that stays clear of the p95.
    const std::int64_t usualPeriod = session_->evaluatesSlowly() ? planned_ : std::max<std::int64_t>(50, planned_ / 50);
    const bool evaluates = isDue(case_.settings.get(opt::evalPeriod).value_or(usualPeriod));
    const bool samples = isDue(case_.settings.get(opt::rolloutSamplePeriod).value_or(0));
    if (isDue(checkpointPeriod())) saveCheckpoint();
    if (evaluates || samples) {
        const auto start = std::chrono::steady_clock::now();
        lastEvaluationWasSlow_ = true;  // Only a slow one is ended by a stop, and it is then not tried again.
        session_->evaluate(done_, trainingSeconds_, samples);
        lastEvaluationWasSlow_ = std::chrono::steady_clock::now() - start >= std::chrono::seconds(1);
    }
    session_->advance(done_, (done_ < warmup_ ? std::min(target, warmup_) : target) - done_, done_ < warmup_);
}

void ActiveCase::saveCheckpoint() {
    if (std::exchange(checkpointedAt_, done_) == done_) return;
    const auto save = [this] {
        TensorFile state = session_->save();
        state.metadata["seconds"] = text::exact(trainingSeconds_);
        Checkpoints(case_.folder).write(done_, case_.config, std::move(state));
    };
    recorder_.restoreIfDeleted();
    try {
        save();
    } catch (const FileError&) {
        if (!recorder_.restoreIfDeleted()) throw;
        save();
    }
}

Run ActiveCase::close() {
    isClosed_ = true;
    const bool isComplete = done_ == planned_;
    const bool keepsCheckpoints = case_.settings.has(opt::runId);
    const auto [peakMb, peakGpuMb] =
        session_ ? std::pair(session_->peakMemoryMb(), session_->peakGpuMb()) : std::pair(kNaN, kNaN);
    bool isProfiling = false;
    if (end_ && end_->status == Status::Stopped && session_ && !rehearsal_) end_.reset();  // It may still save.
    attempt([&] {
        if (!session_) return;
        if (checkpointPeriod() > 0 && (!isComplete || keepsCheckpoints)) saveCheckpoint();
        if (isComplete || !lastEvaluationWasSlow_) session_->evaluate(done_, trainingSeconds_, true);
        isProfiling = isComplete && case_.settings[opt::profile];
        if (!isProfiling) return;
        recorder_.restoreIfDeleted();
        session_->profile(done_);
    });
    session_.reset();

    Finished end = end_.value_or(Finished{isComplete ? Status::Completed : Status::Stopped});
    if (end.status != Status::Failed) {
        end.peakRssMb = peakMb;
        end.peakGpuMb = peakGpuMb;
    }
    if (!end_ && !whyShort_.empty()) {
        end.reason = whyShort_ + (isComplete ? "" : ". Lower --warmup-iters");
    } else if (end.status == Status::Stopped && isComplete) {
        end.reason =
            std::string("stopped ") + (isProfiling ? "in the profiling pass, " : "") + "after all timed iterations";
    } else if (end.status == Status::Stopped) {
        end.reason = "stopped after " + text::grouped(done_) + " of " + text::grouped(planned_) + " iterations";
    }
    const bool checkpointsAreUnneeded = end.status == Status::Completed && !keepsCheckpoints;
    try {
        if (recorder_.finish(std::move(end)) && checkpointsAreUnneeded) Checkpoints(case_.folder).removeAll();
    } catch (const FileError& error) {
        log::warning(error.what());
    }
    return std::move(recorder_.run());
}

void ActiveCase::attempt(const std::function<void()>& work) {
    try {
        try {
            if (!end_) work();
        } catch (const SessionCutShort& cause) {
            if (done_ < planned_) cutShort(cause.what());
        }
    } catch (const std::exception&) {
        end_ = endForCurrentException();
    }
}

}  // namespace gfnprof
