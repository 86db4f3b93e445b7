#include "figure/figure.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "compare/explain.h"
#include "figure/parts.h"
#include "report/labels.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::figure {
namespace {

Panel tablePanel(std::string title, const report::Table& table, std::size_t rows) {
    report::Table top = report::mainColumns(table.top(rows));
    top.caption = text::sentences(
        {std::to_string(top.rows.size()) + " of " + text::counted(std::ssize(table.rows), "row") + ".", table.caption});
    return {.title = std::move(title), .table = std::move(top)};
}

void addOperators(Figure& figure, const compare::Runs& runs) {
    const std::vector<compare::Case> cases = compare::casesOf(runs);
    for (const compare::Case& each : cases) {
        const std::optional<Profile>& profile = each.first().profile;
        if (!profile || profile->steps == 0) continue;
        report::Table table = report::operatorTable({profile->operators, static_cast<double>(profile->steps)});
        table.caption = report::describeProfile(*profile, each.first());
        figure.panels.push_back(
            tablePanel(cases.size() > 1 ? each.label : "", table, cases.size() > 4 ? 5 : kTableRows));
    }
}

/// The runs that a kind draws, where it does not compare them.
compare::Runs runsWithData(Kind kind, std::span<const Run* const> all) {
    compare::Runs runs;
    std::ranges::copy_if(all, std::back_inserter(runs), [&](const Run* run) {
        if (kind == Kind::Operators) return run->profile && run->profile->steps > 0;
        return kind == Kind::Quality ? !run->evaluations.empty() : run->warmup.size() + run->timed.size() > 0;
    });
    if (!runs.empty()) return runs;
    if (kind == Kind::Operators)
        throw std::runtime_error("None of these runs has a profile. Run them again with --profile.");
    throw std::runtime_error(kind == Kind::Quality ? "None of these runs was evaluated."
                                                   : "None of these runs has any iterations to draw.");
}

/// Returns the runs that it drew.
compare::Runs addPanels(Figure& figure, std::span<const Run* const> all) {
    const Kind kind = figure.request.kind;
    if (kind == Kind::Iterations || kind == Kind::Quality || kind == Kind::Operators) {
        compare::Runs runs = runsWithData(kind, all);
        const compare::Comparison ranks{.otherRanks = compare::takeOtherRanks(runs)};
        if (kind == Kind::Iterations) addIterations(figure, runs);
        if (kind == Kind::Quality) addQuality(figure, runs);
        if (kind == Kind::Operators) addOperators(figure, runs);
        figure.caption = text::sentences({figure.caption, compare::describeLeftOut(ranks)});
        return runs;
    }
    const compare::Comparison comparison = compare::compareRuns(all, figure.request.comparison);
    if (comparison.used.empty()) throw std::runtime_error("None of these runs has all its timed iterations.");
    if (kind == Kind::Speedup) addSpeedups(figure, comparison);
    if (kind == Kind::Overview) addOverview(figure, comparison);
    if (kind == Kind::Distribution) addDistributions(figure, comparison);
    if (kind == Kind::Phases) addPhases(figure, comparison);
    if (kind == Kind::Scaling) addScaling(figure, comparison);
    const bool showsMedians = kind == Kind::Speedup || kind == Kind::Scaling;
    figure.caption = text::sentences(
        {figure.caption, compare::describeMethod(comparison, showsMedians), compare::describeLeftOut(comparison)});
    return comparison.used;
}

template <typename AnyFigure, typename Visit>
void forEachName(AnyFigure& figure, const Visit& visit) {
    for (auto& series : figure.legend) visit(series.name);
    for (auto& panel : figure.panels) {
        for (auto& bar : panel.bars) {
            visit(bar.label);
            for (auto& part : bar.parts) visit(part.series.name);
        }
        for (auto& line : panel.lines) visit(line.series.name);
        for (auto& line : panel.runs) visit(line.series.name);
        visit(panel.title);
    }
}

}  // namespace

Series seriesIn(std::vector<Series>& legend, const std::string& name) {
    const auto known = std::ranges::find(legend, name, &Series::name);
    return known != legend.end() ? *known : legend.emplace_back(Series{name, static_cast<int>(legend.size())});
}

std::vector<Facet> facetsOf(const std::vector<compare::Case>& cases, const Keys& keys, Figure& figure) {
    std::vector<const compare::Case*> all(cases.size());
    std::ranges::transform(cases, all.begin(), [](const compare::Case& each) { return &each; });
    auto groups = compare::splitBy(all, [&](const compare::Case* each) {
        std::string key;
        for (const std::string_view name : keys) key += each->first().config.textOr(name) + "\n";
        return key;
    });
    // A panel for each single case would compare nothing.
    if (groups.size() == all.size() && all.size() <= 8) groups = {all};
    std::vector<compare::Runs> runs(groups.size());
    std::ranges::transform(groups, runs.begin(), [](const auto& group) { return compare::representatives(group); });
    const std::vector<std::string> titles = groupLabels(runs);
    std::vector<Facet> facets;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        Facet& facet = facets.emplace_back(Facet{titles[index]});
        for (const std::string& label : distinguishingLabels(runs[index]))
            facet.members.push_back({groups[index][facet.members.size()], seriesIn(figure.legend, label)});
    }
    return facets;
}

Figure makeFigure(const Request& request, std::span<const Run* const> runs) {
    Figure figure{request};
    const compare::Runs drawn = addPanels(figure, runs);
    figure.title = request.title.value_or(sharedLabel(drawn));
    figure.caption = request.hasCaption ? text::sentences({figure.caption, compare::describeMachines(drawn)}) : "";
    for (Panel& panel : figure.panels) {
        panel.xLabel = report::printable(request.xLabel.value_or(panel.xLabel));
        if (panel.bars.empty()) panel.yLabel = report::printable(request.yLabel.value_or(panel.yLabel));
    }
    forEachName(figure, [&](std::string& name) {
        if (const auto renamed = request.names.find(name); renamed != request.names.end()) name = renamed->second;
        name = report::printable(name);
    });
    return figure;
}

Figure tableFigure(std::string title, const report::Table& table, std::size_t rows) {
    return {.request = {.kind = Kind::Operators}, .title = std::move(title), .panels = {tablePanel("", table, rows)}};
}

std::vector<std::string> seriesNames(const Figure& figure) {
    std::vector<std::string> names;
    forEachName(figure, [&](const std::string& name) {
        if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    });
    return names;
}

}  // namespace gfnprof::figure
