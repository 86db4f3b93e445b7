#pragma once

// What the Compare page shows. None of it refers to a run that may change, so any thread may have it.

#include "models/selection.h"

namespace gfnprof::ui {

struct CompareOverview {
    struct Baseline {
        QString label;
        QString name;  ///< Is what `compare::Options::baseline` takes.
    };

    report::Table verdicts;
    report::Table figures;
    std::vector<std::string> runOfRow;  ///< The id of the first run of each row's case.
    std::vector<Baseline> baselines;
    QString baseline;  ///< The name of the one that is in force.
    std::vector<std::string> warnings;
    QString pooledNotice;
};

/// What is said of the row that is selected.
struct CompareDetails {
    std::size_t row = 0;
    QString verdict;
    int tone = 0;
    QString explanation;
    report::Table differences;  ///< Has every part of the chart of reasons.
    /// One run of each case in the row's group, if more repeats would settle it.
    RunSnapshot worthRepeating;
};

/// Says so if runs of several sweeps have been taken for repeats, and is otherwise empty.
QString describePooling(const compare::Comparison& comparison);
/// The comparison must have rows.
CompareOverview overviewOf(const Selection& selection);
/// Without a row that has this run, it takes the fastest of the first group, which most people came to find.
CompareDetails detailsOf(const Selection& selection, const std::string& runId, figure::Parts parts);

}  // namespace gfnprof::ui
