#pragma once

#include "figure/figure.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// The ticked runs, and what follows from them. Running ones grow in place, so only the thread of the store may use it.
class Selection {
public:
    /// `revision` differs from that of every earlier selection.
    Selection(RunSnapshot runs, compare::Options options, std::uint64_t revision);

    std::uint64_t revision() const { return revision_; }
    /// The oldest comes first.
    const compare::Runs& runs() const { return runs_; }
    /// Has no baseline if the one that was asked for is not among the finished runs.
    const compare::Options& options() const { return options_; }
    figure::Facets& facets() { return facets_; }
    /// Takes only the runs that have ended.
    const compare::Comparison& comparison() const { return comparison_; }

    /// The figure refers to no run, so any thread may have it. If the runs lack its data, it has only a key that says
    /// so.
    figure::Figure figure(figure::Request request) { return figure(std::move(request), comparison_); }
    figure::Figure figure(figure::Request request, const compare::Comparison& comparison);
    /// Gives the runs whole, as they are now.
    RunSnapshot snapshot() const;

private:
    RunSnapshot kept_;
    compare::Runs runs_;
    compare::Options options_;
    figure::Facets facets_;
    compare::Comparison comparison_;
    std::uint64_t revision_;
};

}  // namespace gfnprof::ui
