#pragma once

// Where a case's time goes: the phases of a typical iteration, and the slow iterations that its median hides.

#include "compare/cases.h"

namespace gfnprof::compare {

/// The phases of the iterations that take about the median, in order, scaled to add up to it. What lies in no phase is
/// called "other". It is empty if the run has no phases.
std::vector<PhaseTime> typicalPhases(const Run& run);
/// The same for all repeats, adding up to the case's median.
std::vector<PhaseTime> typicalPhases(const Case& repeats);

/// Keeps as many as a bar can show, in their order, and adds up the others as "[the rest]".
std::vector<PhaseTime> largestPhases(std::vector<PhaseTime> phases);

/// The iterations that take over one and a half times their run's median.
struct SlowIterations {
    std::int64_t count = 0;
    std::int64_t outOf = 0;
    double meanMs = kNaN;
    double extraMs = 0;       ///< What they take beyond the median, spread over all iterations.
    std::int64_t period = 0;  ///< Is n if most of them come n iterations after the one before, and otherwise 0.
    std::string phase;        ///< Has most of the extra time. It is empty if none has.
};

SlowIterations slowIterations(const Case& repeats);

}  // namespace gfnprof::compare
