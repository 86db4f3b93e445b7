#include "figure/figure.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "base/text.h"
#include "compare/caption.h"
#include "figure/parts.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::figure {
namespace {

Panel tablePanel(std::string title, const report::Table& table, std::size_t rows) {
    report::Table top = table.top(rows);
    top.caption = text::sentences(
        {std::to_string(top.rows.size()) + " of " + text::counted(std::ssize(table.rows), "row") + ".", table.caption});
    return {.title = std::move(title), .table = std::move(top)};
}

bool isOneOf(Kind kind, std::initializer_list<Kind> kinds) {
    return std::ranges::count(kinds, kind) > 0;
}

/// The other kinds also draw the runs that are not fully timed.
bool comparesCases(Kind kind) {
    return !isOneOf(kind, {Kind::Iterations, Kind::Loss, Kind::Quality, Kind::LogZ, Kind::Operators});
}

template <typename AnyFigure, typename Visit>
void forEachName(AnyFigure& figure, const Visit& visit) {
    for (auto& series : figure.legend) visit(series.name);
    for (auto& panel : figure.panels) {
        for (auto& bar : panel.bars) {
            visit(bar.label);
            for (auto& part : bar.parts) visit(part.series.name);
            for (auto& dot : bar.dots) visit(dot.series.name);
        }
        for (auto* lines : {&panel.lines, &panel.repeats}) {
            for (auto& line : *lines) visit(line.series.name);
        }
        for (auto& line : panel.runs) visit(line.series.name);
        visit(panel.title);
    }
}

}  // namespace

bool heeds(Kind kind, Choice choice) {
    switch (choice) {
        case Choice::Logarithmic:
            return !isOneOf(kind, {Kind::Phases, Kind::Operators, Kind::Reasons, Kind::Loss, Kind::Scaling});
        case Choice::PerTransition:
            return kind == Kind::Iterations;
        case Choice::ByIteration:
            return isOneOf(kind, {Kind::Quality, Kind::LogZ});
        case Choice::AsShares:
            return kind == Kind::Phases;
        case Choice::Parts:
            return kind == Kind::Reasons;
        case Choice::XLabel:
            return kind != Kind::Operators;
        case Choice::YLabel:
            return isOneOf(kind,
                           {Kind::Iterations, Kind::Loss, Kind::Quality, Kind::LogZ, Kind::Scaling, Kind::Overview});
        case Choice::Baseline:
            break;
    }
    return isOneOf(kind, {Kind::Speedup, Kind::Reasons});
}

std::vector<Facet> facetsInView(Figure& figure, std::vector<Facet> facets,
                                const std::function<bool(const Run&)>& hasData) {
    for (Facet& facet : facets) {
        std::erase_if(facet.members, [&](const Facet::Member& member) {
            return std::ranges::none_of(member.candidate->runs, [&](const Run* run) { return hasData(*run); });
        });
    }
    std::erase_if(facets, [](const Facet& facet) { return facet.members.empty(); });
    const View& view = figure.request.view;
    figure.allPanels = facets.size();
    // A page may ask for panels that have gone since it last looked.
    const std::size_t first = view.firstPanel < facets.size() ? view.firstPanel : 0;
    figure.request.view.firstPanel = first;
    facets.erase(facets.begin(), facets.begin() + static_cast<std::ptrdiff_t>(first));
    facets.resize(std::min(facets.size(), view.panels));
    return facets;
}

void keepRowsInView(Figure& figure, Panel& panel) {
    if (panel.bars.size() <= figure.request.view.rows) return;
    panel.notes.push_back({"The first " + std::to_string(figure.request.view.rows) + " of " +
                           text::counted(std::ssize(panel.bars), "row") + ". An export has all."});
    panel.bars.resize(figure.request.view.rows);
}

void addToLegend(Figure& figure, const Series& series) {
    if (std::ranges::count(figure.legend, series.name, &Series::name) == 0) figure.legend.push_back(series);
}

void addOperators(Figure& figure, const Facets& facets) {
    const auto isProfiled = [](const Run& run) { return run.profile && run.profile->steps > 0; };
    std::vector<const compare::Case*> cases;
    for (const Facet& facet : facetsInView(figure, facets.all(), isProfiled)) {
        for (const Facet::Member& member : facet.members) cases.push_back(member.candidate);
    }
    if (cases.empty()) throw std::runtime_error("None of these runs has a profile. Run them again with --profile.");
    for (const compare::Case* each : cases) {
        trace::StepTable all;
        std::int64_t repeats = 0;
        for (const Run* run : each->runs) {
            if (!run->profile || run->profile->steps == 0) continue;
            trace::addTable(all.operators, run->profile->operators);
            all.steps += static_cast<double>(run->profile->steps);
            ++repeats;
        }
        report::Table table = report::operatorTablePerStep(all);
        table.caption = "Per step, from " + text::counted(std::llround(all.steps), "profiled step") +
                        (repeats > 1 ? " of " + text::counted(repeats, "repeat") : "") +
                        ", with the profiler's overhead.";
        figure.panels.push_back(tablePanel(cases.size() > 1 ? figure.request.comparison.names(each->label) : "", table,
                                           cases.size() > 4 ? 5 : kTableRows));
    }
}

Figure makePanels(const Request& request, Facets& facets, const compare::Comparison& comparison) {
    Figure figure{request};
    const Kind kind = request.kind;
    if (comparesCases(kind) && comparison.used.empty())
        throw std::runtime_error("None of these runs has all its timed iterations.");
    if (kind == Kind::Iterations || kind == Kind::Loss) addIterations(figure, facets);
    if (kind == Kind::Quality || kind == Kind::LogZ) addQuality(figure, facets);
    if (kind == Kind::Operators) addOperators(figure, facets);
    if (kind == Kind::Speedup) addSpeedups(figure, facets, comparison);
    if (kind == Kind::Reasons) addReasons(figure, facets, comparison);
    if (kind == Kind::Overview) addOverview(figure, facets, comparison);
    if (kind == Kind::Distribution) addDistributions(figure, facets, comparison);
    if (kind == Kind::Phases) addPhases(figure, facets, comparison);
    if (kind == Kind::Scaling) addScaling(figure, comparison);
    for (Panel& panel : figure.panels) {
        fitAxes(panel);
        panel.x.label = report::printable(request.xLabel.value_or(panel.x.label));
        if (panel.bars.empty()) panel.y.label = report::printable(request.yLabel.value_or(panel.y.label));
    }
    forEachName(figure, [](std::string& name) { name = report::printable(name); });
    figure.allPanels = std::max(figure.allPanels, figure.panels.size());
    return figure;
}

Figure makeFigure(const Request& request, std::span<const Run* const> runs) {
    Facets facets(runs, request.comparison);
    compare::Options options = request.comparison;
    if (!heeds(request.kind, Choice::Baseline)) options.baseline.clear();
    // Its warnings are then of the cases at one size, and not of the sizes against each other.
    if (request.kind == Kind::Scaling) options.prefersEager = true;
    compare::Comparison comparison = compare::compareRuns(runs, options);
    Figure figure = makePanels(request, facets, comparison);
    if (request.kind == Kind::Reasons && !request.candidate.empty()) {
        std::erase_if(comparison.rows, [&](const compare::Row& row) {
            return std::ranges::count(row.candidate->runs, request.candidate, &Run::id) == 0;
        });
    }

    const bool compares = comparesCases(request.kind);
    compare::Runs drawn = comparison.used;
    if (!compares) {
        drawn.assign(runs.begin(), runs.end());
        std::erase_if(drawn, [&](const Run* run) { return !facets.slotOf(*run); });
    }
    figure.caseNames = namesInTable(comparison);
    figure.subject = compare::titleOf(drawn, options.names);
    figure.title = request.title.value_or(figure.subject);
    const bool showsMedians = isOneOf(request.kind, {Kind::Speedup, Kind::Scaling});
    figure.caption = text::sentences(
        {figure.key, figure.caption, compares ? compare::describeMethod(comparison, showsMedians) : "",
         compare::describeLeftOut(compares ? comparison : compare::Comparison{.otherRanks = facets.otherRanks()}),
         compare::describeEngines(drawn, options.names), compare::describeMachines(drawn),
         compare::describeWarnings(comparison)});
    return figure;
}

Figure tableFigure(std::string title, const report::Table& table, std::size_t rows) {
    return {.request = {.kind = Kind::Operators},
            .title = std::move(title),
            .panels = {tablePanel("", report::mainColumns(table), rows)}};
}

std::string captionText(const Figure& figure) {
    const std::optional<report::Table>& table = figure.panels.front().table;
    return text::sentences({figure.subject.empty() ? "" : figure.subject + ".",
                            table && figure.panels.size() == 1 ? table->caption : "", figure.caption});
}

std::vector<std::string> seriesNames(const Figure& figure) {
    std::vector<std::string> names;
    std::set<std::string> seen{""};
    const auto add = [&](const std::string& name) {
        if (seen.insert(name).second) names.push_back(name);
    };
    for (const Series& series : figure.legend) add(series.name);
    std::ranges::for_each(figure.caseNames, add);
    forEachName(figure, add);
    for (const std::string& name : std::vector(names)) std::ranges::for_each(partsOfLabel(name), add);
    std::ranges::for_each(partsOfLabel(figure.title), add);
    return names;
}

std::vector<std::string> namesInTable(const compare::Comparison& comparison) {
    Figure labels{.title = sharedLabel(comparison.used)};
    for (const auto part : {&compare::Row::label, &compare::Row::group}) {
        for (const compare::Row& row : comparison.rows) labels.legend.push_back({row.*part});
    }
    return seriesNames(labels);
}

}  // namespace gfnprof::figure
