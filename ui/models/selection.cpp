#include "models/selection.h"

#include <utility>

#include "config/option.h"

namespace gfnprof::ui {
namespace {

/// A run that is setting up may not have said all of what it is, and would pass for a case of its own.
compare::Runs withoutStarting(compare::Runs runs) {
    std::erase_if(runs, [](const Run* run) { return run->status == Status::Running && run->iterationsMade() == 0; });
    return runs;
}

}  // namespace

Selection::Selection(RunSnapshot runs, compare::Options options, std::uint64_t revision)
    : kept_(std::move(runs)),
      runs_(kept_.pointers()),
      options_(std::move(options)),
      facets_(withoutStarting(runs_), options_),
      revision_(revision) {
    compare::Runs ended = runs_;
    std::erase_if(ended, [](const Run* run) { return run->status == Status::Running; });
    try {
        comparison_ = compare::compareRuns(ended, options_);
    } catch (const config::UsageError&) {
        // The baseline has been unticked, or started afresh.
        options_.baseline.clear();
        comparison_ = compare::compareRuns(ended, options_);
    }
}

figure::Figure Selection::figure(figure::Request request, const compare::Comparison& comparison) try {
    request.comparison = options_;
    figure::Figure made = figure::makePanels(request, facets_, comparison);
    for (figure::Panel& panel : made.panels) {
        panel.runs.clear();
        panel.repeats.clear();
    }
    return made;
} catch (const std::runtime_error& error) {
    return {.key = error.what()};
}

RunSnapshot Selection::snapshot() const {
    RunSnapshot taken = kept_;
    for (std::shared_ptr<const Run>& run : taken.runs) {
        if (run->status != Status::Running) continue;
        const auto copy = std::make_shared<Run>(*run);
        copy->summarize();
        run = copy;
    }
    return taken;
}

}  // namespace gfnprof::ui
