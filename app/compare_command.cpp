#include <algorithm>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/comparison_flags.h"
#include "app/terminal.h"
#include "base/text.h"
#include "compare/caption.h"
#include "compare/explain.h"
#include "compare/fairness.h"
#include "compare/output.h"
#include "compare/verdict.h"

namespace gfnprof::app {
namespace {

struct CompareFlags {
    ComparisonFlags comparison;
    std::optional<std::string> failIfSlower;
    std::string jsonFile;
};

void showComparison(std::ostream& screen, const compare::Comparison& comparison) {
    const report::Table table = compare::comparisonTable(comparison, compare::Columns::All);
    screen << report::toPlainText(table);
    // A matrix would drown in reasons. They are in the JSON, and its warnings are still shown.
    const bool isShort = comparison.rows.size() <= 8;
    for (const compare::Row& row : comparison.rows) {
        const std::vector<std::string> warnings = compare::warningsOf(row);
        if (row.baseline == nullptr || (!isShort && warnings.empty())) continue;
        screen << '\n' << printable(compare::verdictInGroup(row, comparison.options)) << '\n';
        for (const std::string& warning : warnings) screen << "  Warning: " << printable(warning) << '\n';
        for (const std::string& sentence :
             isShort ? compare::explanation(row, comparison.options) : std::vector<std::string>())
            screen << "  " << printable(sentence) << '\n';
    }
    screen << '\n' << printable(table.caption) << '\n';
}

/// Such a case has a number of iterations of its own, so it is no longer matched with the same case of another sweep.
bool wasCutShort(const compare::Case* repeats) {
    return repeats->first().ranOutOfTime();
}

int checkRegressions(const compare::Comparison& comparison, double percent) {
    int status = kDone;
    for (const compare::Row& row : comparison.rows) {
        if (row.baseline == nullptr && !row.isBaseline()) {
            std::cerr << "gfnprof: " << printable(row.candidate->label)
                      << " has no baseline, so it could not be checked\n";
            status = kFailed;
        }
        if (row.baseline != nullptr && row.speedup.pairs.empty() &&
            (wasCutShort(row.candidate) || wasCutShort(row.baseline))) {
            std::cerr
                << "gfnprof: " << printable(row.candidate->label)
                << " could not be checked, since --max-seconds cut it or its baseline short. Lower --n-iterations\n";
            status = kFailed;
        }
        const std::optional<compare::Slowdown> slowdown = compare::slowdownBeyond(row, percent / 100);
        if (!slowdown) continue;
        std::cerr << "gfnprof: " << printable(row.candidate->label) << " takes "
                  << text::significant(100 * slowdown->share) << "% longer than " << printable(row.baseline->label)
                  << (slowdown->isOfTotal ? " in total" : "")
                  << (slowdown->isSure ? ", and the limit is " + text::exact(percent) + "%"
                                       : ", but that may be noise; run more repeats")
                  << '\n';
        if (slowdown->isSure) status = kFailed;
    }
    // A case that no longer runs must not pass for one that is no slower.
    if (std::ranges::any_of(comparison.leftOut, [](const Run* run) { return run->status != Status::Skipped; })) {
        std::cerr << "gfnprof: not every run could be checked. " << compare::describeLeftOut(comparison) << '\n';
        status = kFailed;
    }
    return status;
}

int compareNamed(const CompareFlags& flags, const Library& library) {
    requireNotAnInput({flags.jsonFile}, flags.comparison.runs);
    compare::Options options = flags.comparison.options();
    const auto limit = numberFlag("fail_if_slower", flags.failIfSlower, 0, 1e6);
    const std::vector<Run> runs = library.gather(flags.comparison.runs);
    // A check of today's results against yesterday's must not take the two for repeats.
    options.sweepsApart = options.sweepsApart || (limit && flags.comparison.runs.size() == 2);
    options.comparesTwoRuns = flags.comparison.runs.size() == 2;
    const compare::Comparison comparison = compare::compareRuns(pointersTo(runs), options);
    if (std::ranges::none_of(comparison.rows, [](const compare::Row& row) { return row.baseline != nullptr; })) {
        throw std::runtime_error(text::sentences({"There is nothing to compare: these runs make " +
                                                      text::counted(std::ssize(*comparison.cases), "case") + ".",
                                                  compare::describeLeftOut(comparison)}));
    }
    showComparison(flags.jsonFile == "-" ? std::cerr : std::cout, comparison);
    if (!flags.jsonFile.empty()) writeOutput(flags.jsonFile, compare::encodeComparison(comparison));
    return limit ? checkRegressions(comparison, *limit) : kDone;
}

}  // namespace

Command addCompareCommand(CLI::App& program) {
    CLI::App* command =
        program.add_subcommand("compare", "Give speed-ups with intervals and verdicts against a baseline");
    const auto flags = std::make_shared<CompareFlags>();
    flags->comparison.addTo(*command);
    command
        ->add_option("--fail-if-slower", flags->failIfSlower,
                     "Exit with 1 if a case takes this much longer than its baseline, typically or in total")
        ->type_name("PERCENT");
    command->add_option("--json", flags->jsonFile, "Write the result there; - puts it alone on stdout")
        ->type_name("FILE");
    return {command, [flags](const Library& library) { return compareNamed(*flags, library); }};
}

}  // namespace gfnprof::app
