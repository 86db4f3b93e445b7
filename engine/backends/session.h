#pragma once

#include <memory>
#include <stdexcept>

#include "library/tensor_file.h"
#include "record/events.h"

namespace gfnprof {

/// A case that is set up for training. It does nothing until it is told to, so several can be open at once. It reports
/// events to the sink that it was opened with, and destroying it closes it. After an exception it can only be closed,
/// but one that was stopped may still save and evaluate.
class Session {
public:
    virtual ~Session() = default;

    /// Makes `count` iterations, which count from 0. Those of a warm-up stay out of all that is said of timed ones.
    virtual void advance(std::int64_t first, std::int64_t count, bool isWarmup) = 0;
    /// Reports what has been learned in `done` iterations, which took `seconds`.
    virtual void evaluate(std::int64_t done, double seconds, bool withSamples) = 0;
    /// Gives all that training goes on from: the weights, the optimiser, and any random state.
    virtual TensorFile save() = 0;
    /// Takes that state from a checkpoint. The file is read only here, so that it stays out of the peak memory.
    virtual void restore(const std::function<TensorFile()>& readCheckpoint) = 0;
    /// Trains under the profiler, on from the timed state or from the seed as the settings say, and saves the traces in
    /// the case's folder. This comes last.
    virtual void profile(std::int64_t done) = 0;
    /// Asks that it trains on this core from now on. Only a session with a process of its own can.
    virtual void keepToCore(int /*core*/) {}

    virtual double peakMemoryMb() const = 0;
    /// The most that its tensors have taken on one GPU, or NaN if it uses none.
    virtual double peakGpuMb() const { return kNaN; }
    /// Whether an evaluation takes seconds.
    virtual bool evaluatesSlowly() const = 0;
    /// Whether it begins each turn by refilling the caches, off the clock. If not, its turns must be long.
    virtual bool primesTurns() const = 0;
};

/// A session's case ends early, as skipped, stopped or failed. Any other exception fails the case with its message.
class SessionEnded : public std::runtime_error {
public:
    explicit SessionEnded(const Finished& end)
        : std::runtime_error(end.reason), end_(std::make_shared<Finished>(end)) {}
    const Finished& end() const { return *end_; }

private:
    std::shared_ptr<const Finished> end_;
};

/// A session makes no more iterations, though nothing has failed. Its message says why, such as "the script ended".
class SessionCutShort : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Gives the end of a case that met the exception which is being handled.
inline Finished endForCurrentException() {
    try {
        throw;
    } catch (const SessionEnded& ended) {
        return ended.end();
    } catch (const std::exception& error) {
        return {Status::Failed, error.what()};
    }
}

}  // namespace gfnprof
