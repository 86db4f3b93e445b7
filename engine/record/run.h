#pragma once

// The record of a run, built from its events. Tables, charts and exports read only this.

#include <optional>
#include <string>
#include <vector>

#include "record/events.h"

namespace gfnprof {

struct PhaseSeries {
    std::string name;
    std::vector<double> ms;  ///< NaN in an iteration without this phase.

    /// Over all iterations, also those without it.
    double meanMs() const;
};

/// One entry per iteration in each vector.
struct Series {
    std::vector<double> ms;
    std::vector<double> loss;
    std::vector<double> transitions;
    std::vector<double> rows;
    std::vector<PhaseSeries> phases;

    std::size_t size() const { return ms.size(); }
    void append(const Iteration& iteration);
};

/// Of the timed iterations.
struct Summary {
    std::int64_t iterations = 0;
    double medianMs = kNaN;
    double meanMs = kNaN;
    double stdMs = kNaN;
    double p95Ms = kNaN;
    double elapsedS = kNaN;  ///< The iterations' times added up, so without evaluation or logging.
    double meanTransitions = kNaN;
    double meanRows = kNaN;
    double transitionsPerS = kNaN;
    double peakRssMb = kNaN;
};

struct Run {
    std::string id;
    std::string started;
    Status status = Status::Running;
    std::string reason;
    std::string output;
    Values config;
    Values settings;
    Values machine;
    std::optional<Prepared> prepared;
    Series warmup;
    Series timed;
    Summary summary;
    std::vector<Compilation> compilations;
    std::vector<Evaluation> evaluations;
    std::vector<Samples> samples;  ///< Only the last keeps its distribution.
    std::optional<Profile> profile;
    /// Read without its series, samples and profile, and with only its last evaluation.
    bool brief = false;

    /// The summary is renewed by `Finished`, and otherwise only by `summarize`.
    void apply(Event event);
    void summarize();
    /// Whether every timed iteration that was asked for was made, so that the summary stands for the case.
    bool isFullyTimed() const;
    /// Whether another program recorded it, with options of its own.
    bool isScript() const;
};

}  // namespace gfnprof
