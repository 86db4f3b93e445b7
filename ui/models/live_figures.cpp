#include "models/live_figures.h"

#include <algorithm>
#include <utility>

#include "compare/phases.h"

namespace gfnprof::ui {
namespace {

CaseFigures figuresOf(const compare::Case& repeats, const compare::Row* row) {
    return {.group = row != nullptr ? row->group : "",
            .row = row,
            .isUnderWay = repeats.first().status == Status::Running,
            .repeats = repeats.runs.size(),
            .medianMs = repeats.medianMs().value,
            .p95Ms = repeats.meanOf(&Summary::p95Ms),
            .transitionsPerS = repeats.meanOf(&Summary::transitionsPerS),
            .phases = compare::largestPhases(compare::typicalPhases(repeats))};
}

}  // namespace

const std::vector<CaseFigures>& LiveFigures::update(const ShownRuns& runs, RunSnapshot finished,
                                                    compare::Options options) {
    if (finished.runs != finished_.runs || options != options_) {
        finished_ = std::move(finished);
        options_ = options;
        ofFinished_ = compare::compareRuns(finished_.pointers(), options);
        finishedCases_.clear();
        for (const compare::Row& row : ofFinished_.rows) finishedCases_.push_back(figuresOf(*row.candidate, &row));
    }
    std::map<std::string, const CaseFigures*> known;
    const auto keyOf = [&](const Run& run) {
        return run.caseKey() + (ofFinished_.options.sweepsApart ? run.settings.textOr(opt::sweep) : "");
    };
    for (const CaseFigures& figures : finishedCases_) known[keyOf(figures.row->candidate->first())] = &figures;

    const std::vector<ShownRuns> byCase =
        compare::splitBy(runs, [&](const ShownRun& shown) { return keyOf(*shown.run); });
    compare::Runs withUnderWay = ofFinished_.used;
    for (const ShownRuns& repeats : byCase) {
        const Run* newest = repeats.back().run;
        if (newest->status == Status::Running && !known.contains(keyOf(*newest))) withUnderWay.push_back(newest);
    }
    options.takesRunning = true;
    soFar_ = withUnderWay.size() > ofFinished_.used.size() ? compare::compareRuns(withUnderWay, options)
                                                           : compare::Comparison();
    cases_.clear();
    for (const ShownRuns& repeats : byCase) {
        const Run* newest = repeats.back().run;
        const auto row =
            std::ranges::find(soFar_.rows, newest, [](const compare::Row& each) { return &each.candidate->first(); });
        if (const auto found = known.find(keyOf(*newest)); found != known.end()) {
            cases_.push_back(*found->second);
        } else {
            cases_.push_back(row != soFar_.rows.end() ? figuresOf(*row->candidate, &*row)
                                                      : figuresOf({{newest}}, nullptr));
        }
        cases_.back().newest = repeats.back();
        if (newest == runs.back().run) headline_ = cases_.size() - 1;
    }
    const CaseFigures& ofNewest = cases_[headline_];
    for (std::size_t index = 0; index < cases_.size() && ofNewest.row != nullptr; ++index) {
        const CaseFigures& other = cases_[index];
        if (other.row != nullptr && other.row->baseline != nullptr && other.group == ofNewest.group &&
            other.isUnderWay == ofNewest.isUnderWay) {
            headline_ = index;
        }
    }
    return cases_;
}

std::vector<const compare::Row*> LiveFigures::comparedWithHeadline() const {
    std::vector<const compare::Row*> rows;
    if (headline().row == nullptr) return rows;
    for (const compare::Row& row : (headline().isUnderWay ? soFar_ : ofFinished_).rows) {
        if (row.baseline != nullptr && row.group == headline().group) rows.push_back(&row);
    }
    return rows;
}

}  // namespace gfnprof::ui
