// The figures with a line for each case.

#include <algorithm>
#include <cmath>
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

Keys facetKeys(std::size_t cases) {
    return cases > 6 ? Keys{opt::env, opt::loss} : Keys{opt::env};
}

double errorOf(const Evaluation& evaluation, bool byL1) {
    return byL1 ? evaluation.l1 : std::abs(evaluation.logZ - evaluation.logZTrue);
}

}  // namespace

void addIterations(Figure& figure, const compare::Runs& runs) {
    const std::vector<compare::Case> cases = compare::casesOf(runs);
    const std::vector<Facet> facets = facetsOf(cases, facetKeys(cases.size()), figure);
    for (const Facet& facet : facets) {
        Panel& panel = figure.panels.emplace_back(
            Panel{.title = facet.title,
                  .xLabel = "iteration",
                  .yLabel = figure.request.perTransition ? "ms per transition" : "ms per iteration",
                  .logY = figure.request.logarithmic});
        for (const Facet::Member& member : facet.members) {
            for (const Run* run : member.candidate->runs) panel.runs.push_back({member.series, run});
        }
    }
    std::vector<std::string> medians;
    for (const Facet::Member& member : facets.front().members) {
        const Run& run = member.candidate->first();
        compare::Case finished = *member.candidate;
        std::erase_if(finished.runs, std::not_fn(&Run::isFullyTimed));
        medians.push_back(member.series.name + " " +
                          (finished.runs.empty() ? "none, as it is " + run.stateText()
                                                 : text::significant(finished.medianMs().value) + " ms"));
    }
    if (facets.size() == 1 && !medians.empty() && medians.size() <= 8 && !figure.request.perTransition)
        figure.caption = "Medians: " + text::join(medians, ", ") + ".";
}

void addQuality(Figure& figure, const compare::Runs& runs) {
    const std::vector<compare::Case> cases = compare::casesOf(runs);
    for (const Facet& facet : facetsOf(cases, facetKeys(cases.size()), figure)) {
        const bool byL1 = std::ranges::all_of(facet.members, [](const Facet::Member& member) {
            return !std::isnan(member.candidate->first().evaluations.back().l1);
        });
        Panel panel{.title = facet.title,
                    .xLabel = "seconds of training",
                    .yLabel = byL1 ? "L1 to the target" : "error of log Z",
                    .logX = figure.request.logarithmic};
        for (const Facet::Member& member : facet.members) {
            for (const Run* run : member.candidate->runs) {
                Line line{member.series};
                for (const Evaluation& each : run->evaluations) {
                    if (std::isfinite(errorOf(each, byL1)) && each.seconds >= (panel.logX ? 1e-300 : 0))
                        line.points.push_back({each.seconds, {errorOf(each, byL1)}});
                }
                if (!line.points.empty()) panel.lines.push_back(std::move(line));
            }
        }
        if (!panel.lines.empty()) figure.panels.push_back(std::move(panel));
    }
    if (figure.panels.empty())
        throw std::runtime_error("None of these runs has an L1 or a true log Z to measure its quality by.");
    std::erase_if(figure.legend, [&](const Series& series) {
        return std::ranges::none_of(figure.panels, [&](const Panel& panel) {
            return std::ranges::any_of(panel.lines, [&](const Line& line) { return line.series.slot == series.slot; });
        });
    });
    figure.caption = "Seconds include the warm-up, and leave out evaluating. Each repeat has a line.";
}

void addScaling(Figure& figure, const compare::Comparison& comparison) {
    const std::string key = sweptKey(*comparison.cases);
    // Without the swept number, the cases of one line look like repeats of one case.
    std::vector<Run> outlines;
    for (const compare::Case& each : *comparison.cases) {
        const Run& run = *compare::representatives(std::array{&each}).front();
        outlines.push_back({.config = run.config, .machine = run.machine, .notes = run.notes});
        outlines.back().config.erase(key);
    }
    const std::vector<compare::Case> lines = compare::casesOf(pointersTo(outlines));
    const config::Option* option = config::findOption(key);
    for (const Facet& facet : facetsOf(lines, facetKeys(lines.size()), figure)) {
        Panel panel{.title = facet.title,
                    .xLabel = option != nullptr ? option->label : config::parameterName(key).value_or(key),
                    .yLabel = "median ms per iteration",
                    .logX = true,
                    .logY = true};
        for (const Facet::Member& member : facet.members) {
            Line line{member.series};
            for (const Run* outline : member.candidate->runs) {
                const compare::Case& each = (*comparison.cases)[outline - outlines.data()];
                const std::optional<double> x = numberIn(each.first().config, key);
                if (x) line.points.push_back({*x, each.medianMs()});
                panel.logX = panel.logX && x.value_or(1) > 0;
            }
            std::ranges::sort(line.points, {}, &Point::x);
            if (!line.points.empty()) panel.lines.push_back(std::move(line));
        }
        if (!panel.lines.empty()) figure.panels.push_back(std::move(panel));
    }
}

}  // namespace gfnprof::figure
