#include "native/timed_pass.h"

#include <chrono>
#include <cmath>
#include <stdexcept>

#include "backends/machine.h"
#include "base/text.h"
#include "fused/check.h"
#include "library/checkpoints.h"
#include "native/evaluator.h"

namespace gfnprof::native {
namespace {

/// Returns the error against eager, or throws if it is too large.
double requireAgreement(const config::Case& toRun, c10::Device device) {
    const fused::Difference difference = fused::differenceFromEager(
        toRun.config, device, [&](gfn::Model& model) { return trainerFor(model, workersFor(model, toRun.settings)); });
    if (difference.relativeError > fused::kMaxRelativeError) {
        throw std::runtime_error("compile mode " + toRun.config[opt::compile] +
                                 " disagrees with eager: " + difference.where + " has a relative error of " +
                                 text::significant(difference.relativeError) + ", and the limit is " +
                                 text::exact(fused::kMaxRelativeError));
    }
    return difference.relativeError;
}

class TimedPass {
public:
    TimedPass(const config::Case& toRun, c10::Device device, const std::atomic<bool>& stop, const EventSink& sink)
        : case_(&toRun),
          stop_(&stop),
          sink_(sink),
          warmup_(toRun.config[opt::warmupIters]),
          total_(warmup_ + toRun.config[opt::nIterations]),
          checkpointPeriod_(toRun.settings[opt::checkpointPeriod]),
          session_(toRun, device),
          evaluator_(toRun, session_, sink) {}

    const Prepared& prepared() const { return session_.prepared(); }

    Finished run() {
        if (case_->resumeAt > 0) resume();
        while (done_ < total_ && !*stop_) {
            if (checkpointPeriod_ > 0 && done_ % checkpointPeriod_ == 0)
                peakMemory_.leavingOut([this] { checkpoint(); });
            if (evaluator_.isDue(done_)) peakMemory_.leavingOut([this] { evaluator_.evaluate(done_, seconds_); });
            iterate();
        }
        if (workers_.iterations > 0) sink_(workers_);
        const double peak = peakMemory_.megabytes();
        if (checkpointPeriod_ > 0 && (done_ < total_ || case_->settings.has(opt::runId))) checkpoint();
        evaluator_.finish(done_, seconds_, done_ < total_);
        return done_ == total_ ? Finished{Status::Completed, "", peak} : stoppedAfter(done_, total_, peak);
    }

private:
    void iterate() {
        Iteration iteration = session_.iterate(done_);
        iteration.warmup = done_++ < warmup_;
        seconds_ += iteration.ms / 1000;
        const double loss = iteration.loss;
        sink_(std::move(iteration));
        if (!std::isfinite(loss)) {
            throw std::runtime_error("the loss is " + std::string(std::isnan(loss) ? "NaN" : "infinite") +
                                     " at iteration " + std::to_string(done_) +
                                     "; lower the learning rates, or use --debug to find the cause");
        }
        if (done_ > warmup_ && session_.addWorkerActivity(workers_) && seconds_ >= workersDueAt_) {
            sink_(workers_);
            workersDueAt_ = seconds_ + 0.25;
        }
    }

    void checkpoint() {
        if (std::exchange(checkpointedAt_, done_) == done_) return;
        TensorFile file = session_.state();
        file.metadata["seconds"] = text::exact(seconds_);
        Checkpoints(case_->folder).write(done_, case_->config, std::move(file));
    }

    /// A new process is as cold as the first was, so it makes the warm-up that it has missed, and then undoes it.
    void resume() {
        checkpointedAt_ = done_ = case_->resumeAt;
        const auto restore = [this] {
            const TensorFile file = Checkpoints(case_->folder).read(done_);
            session_.restore(file);
            seconds_ = text::parseReal(file.text("seconds")).value_or(kNaN);
        };
        peakMemory_.leavingOut(restore);
        Rehearsal rehearsal;
        for (std::int64_t index = 0; index < std::min(done_, warmup_) && done_ < total_ && !*stop_; ++index)
            rehearsal.ms.push_back(session_.iterate(done_ + index).ms);
        peakMemory_.leavingOut(restore);
        sink_(std::move(rehearsal));
    }

    const config::Case* case_;
    const std::atomic<bool>* stop_;
    EventSink sink_;
    std::int64_t warmup_;
    std::int64_t total_;
    std::int64_t checkpointPeriod_;
    PeakMemory peakMemory_;
    Session session_;
    Evaluator evaluator_;
    std::int64_t done_ = 0;
    std::int64_t checkpointedAt_ = 0;
    double seconds_ = 0;
    WorkerTotals workers_;
    double workersDueAt_ = 0;
};

}  // namespace

Finished timeCase(const config::Case& toRun, c10::Device device, const std::atomic<bool>& stop, const EventSink& sink) {
    const auto start = std::chrono::steady_clock::now();
    const double error = toRun.config[opt::compile] == "eager" ? kNaN : requireAgreement(toRun, device);
    const std::chrono::duration<double> checkTime = std::chrono::steady_clock::now() - start;

    TimedPass pass(toRun, device, stop, sink);
    Prepared prepared = pass.prepared();
    prepared.compiled.maxRelativeError = error;
    if (prepared.compiled.any()) prepared.compiled.checkSeconds = checkTime.count();
    sink(prepared);
    return pass.run();
}

}  // namespace gfnprof::native
