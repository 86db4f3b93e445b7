// The figures with a row for each case.

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "compare/phases.h"
#include "figure/parts.h"

namespace gfnprof::figure {
namespace {

std::vector<Facet> byEnvironment(Figure& figure, const Facets& facets, const compare::Comparison& comparison) {
    return facetsInView(figure, facets.byWorkload(*comparison.cases, {opt::env}),
                        [](const Run& /*run*/) { return true; });
}

/// Its median and its 95th percentile are those of the comparison's table.
Bar boxOf(const compare::Case& repeats, const Series& series) {
    if (std::ranges::any_of(repeats.runs, &Run::brief))
        throw std::runtime_error("These runs are only listed, without their iterations. Export them from the library.");
    const double median = repeats.medianMs().value;
    return {series.name,
            {{series, repeats.quantileMs(0.25), repeats.quantileMs(0.75)}},
            repeats.quantileMs(0.05),
            repeats.meanOf(&Summary::p95Ms),
            median,
            text::significant(median)};
}

Panel boxPanel(const Facet& facet, bool logarithmic) {
    Panel panel{.title = facet.title, .x = {"ms per iteration"}};
    for (const Facet::Member& member : facet.members) panel.bars.push_back(boxOf(*member.candidate, member.series));
    const auto [fastest, slowest] = std::ranges::minmax(panel.bars, {}, &Bar::mark);
    panel.x.isLogarithmic = fastest.low > 0 && (logarithmic || slowest.mark > 8 * fastest.mark);
    return panel;
}

/// Panels of boxes side by side would mislead if only some were logarithmic.
void giveBoxesOneKindOfAxis(std::vector<Panel>& panels) {
    const auto hasBoxes = [](const Panel& panel) { return !panel.bars.empty() && panel.bars.front().mark > 0; };
    if (std::ranges::none_of(panels, [&](const Panel& panel) { return hasBoxes(panel) && panel.x.isLogarithmic; }))
        return;
    for (Panel& panel : panels) panel.x.isLogarithmic = panel.x.isLogarithmic || hasBoxes(panel);
}

constexpr const char* kBoxes =
    "Boxes: the quartiles and the median of a repeat's iterations, joined over the repeats. Whiskers: the 5th and 95th "
    "percentiles.";

/// Slow iterations get a part of a bar of phases if they add this share to the median.
constexpr double kNotableSlowShare = 0.1;

}  // namespace

void addDistributions(Figure& figure, const Facets& facets, const compare::Comparison& comparison) {
    for (const Facet& facet : byEnvironment(figure, facets, comparison))
        keepRowsInView(figure, figure.panels.emplace_back(boxPanel(facet, figure.request.logarithmic)));
    giveBoxesOneKindOfAxis(figure.panels);
    figure.key = kBoxes;
}

void addPhases(Figure& figure, const Facets& facets, const compare::Comparison& comparison) {
    const bool asShares = figure.request.asShares;
    figure.legendKind = Figure::Legend::Boxes;
    figure.key = asShares ? "The phases of a typical iteration, with its median in ms beside them."
                          : "The phases of a typical iteration add up to its median. What slow iterations add to the "
                            "mean follows, if that is over a tenth.";
    for (const Facet& facet : byEnvironment(figure, facets, comparison)) {
        Panel& panel = figure.panels.emplace_back(Panel{.title = facet.title, .x = {"ms per iteration"}});
        if (asShares) panel.x = {"% of an iteration", false, 0, 100};
        panel.bars.resize(facet.members.size());
        keepRowsInView(figure, panel);
        for (std::size_t index = 0; Bar& bar : panel.bars) {
            const Facet::Member& member = facet.members[index++];
            const double median = member.candidate->medianMs().value;
            bar = {.label = member.series.name, .text = text::significant(median) + (asShares ? " ms" : "")};
            std::vector<PhaseTime> phases = compare::largestPhases(compare::typicalPhases(*member.candidate));
            if (phases.empty()) phases.push_back({"no phases", median});
            const auto slow = asShares ? compare::SlowIterations() : compare::slowIterations(*member.candidate);
            if (slow.extraMs > kNotableSlowShare * median) {
                const bool hasCause = slow.period > 0 && !slow.phase.empty();
                phases.push_back({"slow iterations" + (hasCause ? ": " + slow.phase : ""), slow.extraMs});
                bar.text += " + " + text::significant(slow.extraMs);
            }
            for (double from = 0; const PhaseTime& phase : phases) {
                const std::string name = comparison.options.names(phase.name);
                addToLegend(figure, {name, kFirstPartSlot + static_cast<int>(figure.legend.size())});
                const double to = from + (phase.ms * (asShares ? 100 / median : 1));
                bar.parts.push_back(
                    {*std::ranges::find(figure.legend, name, &Series::name), std::exchange(from, to), to});
            }
        }
    }
}

void addOverview(Figure& figure, const Facets& facets, const compare::Comparison& comparison) {
    figure.panelsPerRow = 3;
    // Curves of two losses would have the same colours.
    for (const Facet& facet : facets.byWorkload(*comparison.cases, {opt::env, opt::loss})) {
        Panel total{.title = facet.title, .x = {"total s"}};
        for (const Facet::Member& member : facet.members) {
            const stats::Estimate seconds = member.candidate->totalSeconds();
            total.bars.push_back({member.series.name,
                                  {{member.series, 0, seconds.value}},
                                  seconds.low,
                                  seconds.high,
                                  kNaN,
                                  text::significant(seconds.value)});
        }
        Panel boxes = boxPanel(facet, figure.request.logarithmic);
        Panel losses = curvePanel(facet, {.view = {.pixels = 400}}, true);
        boxes.title = losses.title = "";
        figure.panels.insert(figure.panels.end(), {total, boxes, losses});
    }
    giveBoxesOneKindOfAxis(figure.panels);
    figure.key = std::string("Total: the timed iterations of a repeat, as a mean with its 95% interval if repeated. ") +
                 kBoxes + " Loss: a rolling median, in the colours of the bars.";
}

}  // namespace gfnprof::figure
