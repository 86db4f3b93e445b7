#pragma once

#include <optional>

#include "record/run.h"
#include "sweep/groups.h"

namespace gfnprof {

/// The limit on the time of all repeats of one group. It may be infinite.
double secondsForRepeats(const Values& settings);

/// The repeats of one group: those that were asked for while there is time, or with `--repeats auto`, as many as make
/// its intervals narrow enough. It looks only at their width, and never at where they lie.
class Repeats {
public:
    /// `sweepSize` is the number of all cases that the sweep was given.
    Repeats(CaseGroup group, std::size_t sweepSize);

    /// Gives the cases of the next repeat, or nothing once the group is done.
    std::optional<PlannedCases> next();
    /// The time after which the repeat that was given last must be cut short. Later repeats begin only if they fit.
    double secondsAllowed() const;
    void noteRun(const PlannedCase& planned, const Run& run);
    void noteEnd(double seconds);

private:
    PlannedCases anotherRepeat() const;
    double widestReach() const;
    bool isDone() const;
    bool hasTimeForAnother() const;

    CaseGroup group_;
    std::size_t sweepSize_;
    Values settings_;
    bool isAutomatic_;
    stats::PrecisionGoal goal_;
    std::int64_t begun_ = 0;
    bool isOver_ = false;
    bool wasSkipped_ = false;
    double spentSeconds_ = 0;
    double lastSeconds_ = 0;
    std::vector<Run> completed_;  ///< These are brief.
    std::vector<std::size_t> droppedPositions_;
    bool hasLostACase_ = false;
};

}  // namespace gfnprof
