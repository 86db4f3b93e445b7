// The time of an iteration against a number that was swept.

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "config/options.h"
#include "config/script.h"
#include "figure/parts.h"
#include "record/result_file.h"

namespace gfnprof::figure {
namespace {

std::optional<double> numberIn(const Values& config, const std::string& key) {
    const Value* value = config.find(key);
    const bool isNumber = value != nullptr && !std::holds_alternative<std::string>(*value);
    return isNumber ? text::parseReal(toText(*value)) : std::nullopt;
}

/// The first number that differs between two cases that are otherwise of one kind.
std::string sweptKey(const std::vector<compare::Case>& cases) {
    for (const compare::Case& each : cases) {
        const Values& config = each.first().config;
        for (const std::string& key : config::orderedKeys(config)) {
            const auto differs = [&](const compare::Case& other) {
                const Values& theirs = other.first().config;
                return theirs.textOr(opt::env) == config.textOr(opt::env) && numberIn(theirs, key) &&
                       numberIn(theirs, key) != numberIn(config, key);
            };
            if (key != opt::seed && numberIn(config, key) && std::ranges::any_of(cases, differs)) return key;
        }
    }
    throw std::runtime_error(
        "The scaling figure needs cases that differ in a number, such as from --batch-size 32 128 512.");
}

}  // namespace

void addScaling(Figure& figure, const compare::Comparison& comparison) {
    const std::string key = sweptKey(*comparison.cases);
    // Without the swept number, the cases of one line look like repeats of one case.
    std::vector<Run> outlines;
    for (const compare::Case& each : *comparison.cases) {
        const Run& run = *compare::representatives(std::array{&each}).front();
        outlines.push_back({.config = run.config,
                            .settings = run.settings,
                            .machine = run.machine,
                            .notes = run.notes,
                            .origin = run.origin});
        outlines.back().config.erase(key);
    }
    const std::vector<compare::Case> lines = compare::casesOf(pointersTo(outlines), comparison.options.sweepsApart);
    Facets facets(pointersTo(outlines), comparison.options);
    const config::Option* option = config::findOption(key);
    for (const Facet& facet : facets.byKeys(lines, lines.size() > 6 ? Keys{opt::env, opt::loss} : Keys{opt::env})) {
        Panel panel{.title = facet.title,
                    .x = {option != nullptr ? option->label : config::parameterName(key).value_or(key), true},
                    .y = {"median ms per iteration", true}};
        for (const Facet::Member& member : facet.members) {
            Line line{facets.seriesNamed(member.series.name)};
            addToLegend(figure, line.series);
            for (const Run* outline : member.candidate->runs) {
                const compare::Case& each = (*comparison.cases)[outline - outlines.data()];
                const std::optional<double> x = numberIn(each.first().config, key);
                if (x) line.points.push_back({*x, each.medianMs()});
                panel.x.isLogarithmic = panel.x.isLogarithmic && x.value_or(1) > 0;
            }
            std::ranges::sort(line.points, {}, &Point::x);
            if (!line.points.empty()) panel.lines.push_back(std::move(line));
        }
        if (!panel.lines.empty()) figure.panels.push_back(std::move(panel));
    }
    shareAxes(figure.panels, false);
}

}  // namespace gfnprof::figure
