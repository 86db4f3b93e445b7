#include "models/compare_summary.h"

#include <algorithm>

#include "base/text.h"
#include "compare/caption.h"
#include "compare/explain.h"
#include "compare/fairness.h"
#include "compare/table.h"
#include "compare/verdict.h"
#include "figure/split.h"
#include "report/profile_tables.h"
#include "report/sweep_names.h"

namespace gfnprof::ui {
namespace {

using compare::Row;

report::Table reasonsTable(figure::Split split) {
    std::vector<trace::Difference>& parts = split.reasons.parts;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (!split.reasons.isBeyondNoise[index]) parts[index].name += " (within the noise)";
    }
    return report::partsDiffTable(std::move(parts), split.part);
}

std::vector<CompareOverview::Baseline> baselinesOf(const compare::Comparison& comparison) {
    std::vector<CompareOverview::Baseline> baselines{{"automatic", ""}};
    for (const TextKey& key : {opt::compile, opt::backend}) {
        const auto byValue = compare::splitBy(
            *comparison.cases, [&](const compare::Case& each) { return each.first().config.textOr(key); });
        for (const std::vector<compare::Case>& alike : byValue) {
            const std::string value = alike.front().first().config.textOr(key);
            if (byValue.size() > 1 && alike.size() > 1 && !value.empty())
                baselines.push_back({oneLine(value + ", in each group"), qt(std::string(key) + "=" + value)});
        }
    }
    for (const compare::Case& each : *comparison.cases) baselines.push_back({oneLine(each.label), qt(each.first().id)});
    return baselines;
}

/// With one comparison, its warnings stand beside its verdict. With more, they would be said again for each.
bool listsWarningsApart(const compare::Comparison& comparison) {
    return comparison.rows.size() > 2;
}

/// Has each sentence once, after the groups that it is of unless those are all.
std::vector<std::string> distinctWarnings(const compare::Comparison& comparison) {
    std::vector<std::pair<std::string, std::string>> uses;
    for (const Row& row : comparison.rows) {
        for (const std::string& warning : compare::warningsOf(row)) {
            const bool namesACase =
                warning.find(row.label) != std::string::npos || warning.find(row.baselineLabel) != std::string::npos;
            const bool hasOwnNumbers = warning.find("×") != std::string::npos;
            uses.emplace_back((hasOwnNumbers && !namesACase ? row.label + ": " : "") + warning, row.group);
        }
    }
    const std::size_t allGroups = compare::splitBy(comparison.rows, [](const Row& row) { return row.group; }).size();
    std::vector<std::string> sentences;
    for (const auto& same : compare::splitBy(uses, [](const auto& use) { return use.first; })) {
        std::vector<std::string> groups;
        for (const auto& use : same) {
            if (groups.empty() || groups.back() != use.second) groups.push_back(use.second);
        }
        const std::string where =
            groups.size() > 3 ? "In " + text::counted(std::ssize(groups), "group") : text::join(groups, "; ");
        sentences.push_back((groups.size() == allGroups ? "" : where + ": ") + same.front().first);
    }
    return sentences;
}

QString explanationOf(const Row& row, const compare::Comparison& comparison) {
    std::vector<std::string> lines;
    const std::vector<std::string> warnings = compare::warningsOf(row);
    if (!listsWarningsApart(comparison)) {
        for (const std::string& warning : warnings) lines.push_back("⚠ " + warning);
    } else if (!warnings.empty()) {
        lines.push_back("⚠ See Warnings, which has " + std::to_string(warnings.size()) + " for this case.");
    }
    std::ranges::move(compare::explanation(row, comparison.options), std::back_inserter(lines));
    lines.push_back(text::sentences({compare::describeMethod(comparison), compare::describeLeftOut(comparison),
                                     compare::describeEngines(comparison.used)}));
    QStringList paragraphs;
    for (const std::string& line : lines) paragraphs << oneLine(line);
    return paragraphs.join("\n\n");
}

RunSnapshot casesWorthRepeating(const Row& selected, const compare::Comparison& comparison) {
    std::vector<const Row*> group;
    for (const Row& row : comparison.rows) {
        if (row.group == selected.group) group.push_back(&row);
    }
    // New repeats would be a sweep of their own, and so another case.
    if (comparison.options.sweepsApart || selected.candidate->first().isForeign() ||
        std::ranges::none_of(group, [](const Row* row) { return compare::needsRepeats(*row); }))
        return {};
    RunSnapshot cases;
    for (const Row* row : group) {
        const Run& run = row->candidate->first();
        if (run.isForeign() || run.isScript() != selected.candidate->first().isScript()) continue;
        cases.runs.push_back(
            std::make_shared<const Run>(Run{.id = run.id, .config = run.config, .settings = run.settings}));
    }
    return cases;
}

}  // namespace

QString describePooling(const compare::Comparison& comparison) {
    compare::Runs pooled;
    for (const compare::Case& each : *comparison.cases) {
        const auto bySweep = compare::splitBy(each.runs, [](const Run* run) { return sweepKey(*run); });
        if (bySweep.size() > 1) pooled.insert(pooled.end(), each.runs.begin(), each.runs.end());
    }
    std::vector<std::string> names;
    for (const auto& entry : sweepNames(pooled)) names.push_back(entry.second);
    if (names.empty()) return {};
    return oneLine("Equal cases of " +
                   (names.size() > 3 ? text::counted(std::ssize(names), "sweep") : text::join(names, " and ")) +
                   " are pooled as repeats.");
}

CompareOverview overviewOf(const Selection& selection) {
    const compare::Comparison& comparison = selection.comparison();
    const auto tableOf = [&](compare::Columns columns) {
        return compare::comparisonTable(comparison, columns, {.hasCaption = false}).evaluated();
    };
    CompareOverview overview{.verdicts = tableOf(compare::Columns::Verdicts),
                             .figures = tableOf(compare::Columns::All),
                             .baselines = baselinesOf(comparison),
                             .baseline = qt(comparison.options.baseline),
                             .pooledNotice = describePooling(comparison)};
    for (const Row& row : comparison.rows) overview.runOfRow.push_back(row.candidate->first().id);
    if (listsWarningsApart(comparison)) overview.warnings = distinctWarnings(comparison);
    return overview;
}

CompareDetails detailsOf(const Selection& selection, const std::string& runId, figure::Parts parts) {
    const compare::Comparison& comparison = selection.comparison();
    const std::vector<Row>& rows = comparison.rows;
    auto row = std::ranges::find(rows, runId, [](const Row& each) { return each.candidate->first().id; });
    if (row == rows.end()) {
        row = std::ranges::max_element(rows, {}, [&](const Row& each) {
            return each.baseline != nullptr && each.group == rows.front().group ? each.speedup.typical.value : 0;
        });
    }
    const compare::Options& options = comparison.options;
    return {.row = static_cast<std::size_t>(row - rows.begin()),
            .verdict = oneLine(compare::verdictInGroup(*row, options)),
            .tone = compare::toneOf(*row),
            .explanation = explanationOf(*row, comparison),
            .differences = reasonsTable(figure::splitOf(*row, options, parts)),
            .worthRepeating = casesWorthRepeating(*row, comparison)};
}

}  // namespace gfnprof::ui
