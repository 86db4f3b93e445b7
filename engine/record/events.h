#pragma once

// What a run reports. Started comes first and Finished last, unless Resumed follows it.
// A number that is not known is NaN.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/keys.h"
#include "stats/summary.h"
#include "trace/code_profile.h"
#include "trace/kernel_times.h"
#include "trace/operator_table.h"

namespace gfnprof {

using stats::kNaN;

enum class Status : std::uint8_t { Running, Completed, Stopped, Interrupted, Failed, Skipped };

inline constexpr std::array<std::string_view, 6> kStatusNames{"running",     "completed", "stopped",
                                                              "interrupted", "failed",    "skipped"};

inline std::string toText(Status status) {
    return std::string(kStatusNames.at(static_cast<std::size_t>(status)));
}

struct Started {
    std::string id;
    std::string time;  ///< ISO 8601, UTC.
    Values config;
    Values settings;
    Values machine;
    bool locked = false;     ///< Whether the writer holds a lock on the journal for as long as it lives.
    bool heartbeat = false;  ///< Whether it also renews the journal's time, for hosts that cannot see its lock.
};

/// What was not known at the start. Its entries are added to the run's, or replace them.
struct Described {
    Values config;
    Values machine;
    Values settings;
};

/// Another process goes on from a checkpoint. What was recorded after that checkpoint no longer counts.
struct Resumed {
    std::int64_t iteration = 0;  ///< Those that are kept, warm-up included.
    std::string time;
    Values settings;  ///< Entries of these two replace the run's.
    Values machine;
    bool locked = false;
    bool heartbeat = false;
    bool continues = false;  ///< The same process goes on with a run that it had finished, and all of that counts.
};

/// The warm-up after a resume. Its training is undone, so it is no part of the run's series.
struct Rehearsal {
    std::vector<double> ms;
};

/// Sampling by rollout workers, added up over timed iterations. A later one replaces an earlier one.
struct WorkerTotals {
    std::int64_t iterations = 0;
    std::vector<double> batchSizes;  ///< Entry i counts the proxy's batches of i + 1 requests.
    double rows = 0;                 ///< States in all requests.
    double waitMs = 0;               ///< In the queue, over all requests.
    double busyMs = 0;               ///< The workers' processor time.
    double availableMs = 0;          ///< The time of sampling, times the number of workers.
    std::int64_t retries = 0;

    double batches() const { return stats::sum(batchSizes); }
    double requests() const;
    double utilisation() const { return busyMs / availableMs; }
};

/// A message goes to the log.
struct Message {
    std::string text;
};

/// A sentence that the run keeps.
struct Remark {
    std::string text;
    bool isWarning = false;  ///< Whether it bears on what the run's times mean.
};

/// Lines of a journal that were left out, since they could not be read. Its reader reports this in their place.
struct UnreadLines {
    std::int64_t count = 0;
    std::int64_t line = 0;       ///< The number of the first, from 1.
    std::int64_t iteration = 0;  ///< The iterations before that line.
    std::string cause;
};

/// A line at which torch.compile broke a graph, or a function that it compiled again or gave up on.
struct CompilePlace {
    std::string kind;  ///< "graph break", "recompilation" or "fallback"
    std::string file;
    std::int64_t line = 0;
    std::string reason;
};

/// Which parts are compiled, what that cost, and how far they are from eager.
struct Compiled {
    bool estimators = false;
    bool loss = false;
    bool step = false;
    double seconds = 0;
    double maxRelativeError = kNaN;
    double checkSeconds = kNaN;  ///< The check against eager, which is part of measuring and not of training.

    // Only torch.compile has these.
    double graphs = kNaN;
    double graphBreaks = kNaN;     ///< Places in the source.
    double recompilations = kNaN;  ///< Functions traced during timed iterations.
    double fallbacks = kNaN;       ///< Functions that it gave up on, which run eagerly.
    std::vector<std::string> breakReasons;

    double kernelThreads = kNaN;  ///< Mode `step` on the CPU uses one thread, or all that it is given.

    std::vector<CompilePlace> places;

    double cudaGraphs = kNaN;       ///< Those that torch.compile recorded, which is one for each size of an input.
    double timedCudaGraphs = kNaN;  ///< Those of them that it recorded during timed iterations.

    bool any() const { return estimators || loss || step; }
};

/// A later one replaces an earlier one.
struct Prepared {
    std::int64_t parameters = 0;  ///< 0 if unknown.
    double setupSeconds = kNaN;   ///< Building the networks and the optimiser, which every mode does.
    Compiled compiled;

    // Only a script that gfnprof starts has these.
    std::string iterationRule;
    std::int64_t iterationSteps = 0;  ///< The optimiser steps in an iteration, or 0 if they do not define it.
    double firstLoss = kNaN;  ///< From before anything is compiled, so it shows whether the script repeats itself.
};

struct PhaseTime {
    std::string name;
    double ms = 0;
};

struct Iteration {
    bool warmup = false;
    double ms = kNaN;
    double loss = kNaN;
    double transitions = kNaN;
    double rows = kNaN;  ///< States passed forward through a network, summed over networks.
    std::vector<PhaseTime> phases;
};

/// Iterations that the profiler slowed, and that are in neither series. The later ones keep their numbers.
struct ProfiledIterations {
    static constexpr std::int64_t kMostAtOnce = 1'000'000;

    std::int64_t first = 0;  ///< From 1, warm-up included.
    std::int64_t count = 0;
};

/// The code in which a slow iteration of a script spent the most of its extra time.
struct SlowWork {
    std::int64_t iteration = 0;  ///< From 1. The numbers go on in the profiling pass.
    std::string function;        ///< May be empty, or a library's that the line calls.
    std::string file;
    std::int64_t line = 0;
    double ms = 0;       ///< Beyond what that code takes in other iterations.
    double extraMs = 0;  ///< What the whole iteration took beyond the median.
    std::int64_t samples = 0;
    bool isUsual = false;  ///< Whether other iterations run that code too.
};

/// The timed iterations just before this were one turn. The other runs of the group made them in the same round.
struct Turn {
    std::string group;
    std::int64_t first = 0;  ///< Counts from 0, warm-up included.
    std::int64_t count = 0;
};

/// torch.compile worked during an iteration, whose time includes that.
struct Compilation {
    std::int64_t iteration = 0;  ///< From 1, warm-up included.
    double seconds = 0;
    std::int64_t graphs = 0;
    std::string reason;
    std::int64_t cudaGraphs = 0;
};

struct Evaluation {
    std::int64_t iteration = 0;  ///< Updates so far, warm-up included.
    double seconds = 0;          ///< The time that those iterations took.
    double logZ = kNaN;
    double logZTrue = kNaN;
    double l1 = kNaN;
};

/// The learned distribution of terminal states beside the target, projected to one or two coordinates.
struct Distribution {
    /// "histogram": a probability per entry of `x`. "heatmap": a probability per cell of `x` by `x`, row by row.
    /// "scatter": points as x, y, x, y, ...
    std::string kind;
    std::string xLabel;
    std::string yLabel;
    std::vector<double> x;
    std::vector<std::string> names;  ///< Of a histogram's bars, where their positions do not say it all.
    std::vector<double> learned;
    std::vector<double> target;  ///< Empty where it cannot be computed.
    std::int64_t draws = 0;      ///< How many samples `learned` is made of; 0 if it is exact.
};

struct Rollout {
    double logReward = kNaN;
    std::vector<double> actions;  ///< Every action before the exit, each as one or more numbers.
    std::vector<double> terminalState;
    std::vector<double> points;  ///< Pairs, whose meaning `Samples::drawing` gives.
};

struct Samples {
    std::int64_t iteration = 0;
    /// "path": points are positions. "cells": (cell, bit) in the order set. "graph": (from, to) in the order added.
    /// "lattice": as cells, on a square of side `size`.
    std::string drawing;
    std::string xLabel;
    std::string yLabel;
    std::int64_t size = 0;  ///< The number of cells or nodes.
    std::vector<Rollout> rollouts;
    std::optional<Distribution> distribution;
};

/// A Chrome trace in the run's folder.
struct TraceFile {
    std::string name;
    std::int64_t firstStep = 0;
    std::int64_t steps = 0;
};

/// One cycle of the profiler. A run's record adds them up.
struct Profile {
    std::int64_t firstStep = 0;
    std::int64_t steps = 0;  ///< The table sums over this many iterations.
    std::vector<trace::Operator> operators;
    std::vector<TraceFile> traces;
    std::optional<trace::CodeProfile> code;  ///< Only a script that gfnprof starts has this.
    std::vector<trace::KernelTime> kernels;
};

struct Finished {
    Status status = Status::Completed;
    std::string reason;
    double peakRssMb = kNaN;
    std::string output;  ///< The end of a failed child's stderr and stdout.
    double peakGpuMb = kNaN;
};

using Event =
    std::variant<Started, Described, Resumed, Rehearsal, Prepared, Iteration, Turn, Compilation, WorkerTotals,
                 Evaluation, Samples, Profile, ProfiledIterations, SlowWork, Remark, UnreadLines, Message, Finished>;
using EventSink = std::function<void(Event)>;

}  // namespace gfnprof
