#pragma once

// What the Live page says in words and numbers. These are the figures that `compare` gives.

#include "models/selection.h"

namespace gfnprof::ui {

/// The figures of one case, for a selection that is a single group.
struct Headline {
    std::string title;
    std::string median;
    std::string medianCaption;
    std::string p95;
    std::string throughput;
    std::string speedup;  ///< Is empty if the case has no baseline.
    std::string speedupCaption;
    std::string verdict;
    int tone = 0;
    std::string remarks;
    std::string breakReasons;
};

/// Is of the last case that is compared, which stays the same while the group is repeated. There must be runs.
Headline headlineOf(Selection& selection);

/// Has the finished repeats of each case, or else its newest run so far. It has no rows.
compare::Comparison casesSoFar(Selection& selection);

/// Gives each panel the verdicts of its group as notes, and returns a sentence that says what they are against.
std::string addVerdicts(figure::Figure& figure, Selection& selection);

}  // namespace gfnprof::ui
