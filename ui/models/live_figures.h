#pragma once

#include "compare/comparison.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// What the Live page says of a case. These are the figures that `compare` gives.
struct CaseFigures {
    ShownRun newest;
    std::string group;
    /// Is null for a run that no comparison takes, such as a stopped one. The figures are then its own.
    const compare::Row* row = nullptr;
    /// None of its repeats has finished, so the figures are those of the iterations so far.
    bool isUnderWay = false;
    std::size_t repeats = 1;
    double medianMs = kNaN;
    double p95Ms = kNaN;
    double transitionsPerS = kNaN;
    std::vector<PhaseTime> phases;
};

/// Works out the figures of the ticked runs' cases. Those of finished runs are kept until the runs or options change.
class LiveFigures {
public:
    /// `finished` has those of `runs` that have ended. What this gives is valid until the next call.
    const std::vector<CaseFigures>& update(const ShownRuns& runs, RunSnapshot finished, compare::Options options);
    /// The last case that is compared in the newest run's group. It stays the same while that group is repeated.
    const CaseFigures& headline() const { return cases_.at(headline_); }
    /// The cases of that group that have a baseline.
    std::vector<const compare::Row*> comparedWithHeadline() const;

private:
    RunSnapshot finished_;
    std::optional<compare::Options> options_;
    compare::Comparison ofFinished_;
    std::vector<CaseFigures> finishedCases_;
    compare::Comparison soFar_;
    std::vector<CaseFigures> cases_;
    std::size_t headline_ = 0;
};

}  // namespace gfnprof::ui
