#pragma once

#include "backends/backend.h"
#include "sweep/recorder.h"
#include "trackers/trackers.h"

namespace gfnprof {

/// A case from its start to its end: the one training loop, whatever the backend. It decides when the session trains,
/// evaluates, saves and profiles, and records the run. Several can be active at once. What goes wrong ends the case,
/// and is not thrown.
class ActiveCase {
public:
    /// Begins the run, or resumes it if the library has it as `earlier`. `stop` must outlive this.
    ActiveCase(config::Case toRun, std::optional<Run> earlier, Backend& backend, const Library& library,
               const std::atomic<bool>& stop, SweepListener listener = {}, Trackers* trackers = nullptr);
    ActiveCase(const ActiveCase&) = delete;
    ActiveCase& operator=(const ActiveCase&) = delete;

    const config::Case& toRun() const { return case_; }
    std::int64_t done() const { return done_; }
    bool hasEnded() const { return end_.has_value(); }
    bool isClosed() const { return isClosed_; }
    double trainingSeconds() const { return trainingSeconds_; }
    bool primesTurns() const { return session_ && session_->primesTurns(); }
    /// Has no effect on a case that has use for more than one core.
    void keepToCore(int core);

    bool canAdvance() const { return !end_ && !isClosed_ && whyShort_.empty() && done_ < planned_ && !*stop_; }
    /// Makes up to `count` iterations, with the checkpoints and evaluations that are due before each. In a group, timed
    /// ones are recorded as a turn.
    void advance(std::int64_t count);
    /// Makes the iterations so far all that are asked for, or stops the case if none of them is timed.
    void endForLackOfTime();
    /// Saves, evaluates and profiles as the case asks, and ends the run. With iterations left, the run is stopped.
    Run close();

private:
    void open(std::optional<Run> earlier, Backend& backend, Trackers* trackers);
    void receive(Event event);
    void rehearse();
    void advanceTowards(std::int64_t target);
    void cutShort(const std::string& cause);
    std::int64_t checkpointPeriod() const { return case_.settings.get(opt::checkpointPeriod).value_or(0); }
    void saveCheckpoint();

    void attempt(const std::function<void()>& work);

    config::Case case_;
    const std::atomic<bool>* stop_;
    Recorder recorder_;
    std::function<void()> onFirstEvent_;
    std::optional<Rehearsal> rehearsal_;  ///< Collects the iterations while there is one.
    std::optional<Finished> end_;
    std::unique_ptr<Session> session_;
    std::int64_t warmup_;
    std::int64_t planned_;
    std::string whyShort_;  ///< Is the reason of a run that has ended for lack of time, or with its script.
    std::int64_t done_ = 0;
    std::int64_t checkpointedAt_ = 0;
    double trainingSeconds_ = 0;
    bool lastEvaluationWasSlow_ = false;
    bool isClosed_ = false;
};

}  // namespace gfnprof
