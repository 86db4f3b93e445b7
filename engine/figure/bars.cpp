// The figures with a row for each case.

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "compare/phases.h"
#include "compare/verdict.h"
#include "figure/parts.h"
#include "report/labels.h"

namespace gfnprof::figure {
namespace {

Bar plainBar(const Series& series, const std::string& label, const stats::Estimate& value, std::string text) {
    return {label, {{series, 0, value.value}}, value.low, value.high, kNaN, std::move(text)};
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
    Panel panel{.title = facet.title, .xLabel = "ms per iteration"};
    for (const Facet::Member& member : facet.members) panel.bars.push_back(boxOf(*member.candidate, member.series));
    const auto [fastest, slowest] = std::ranges::minmax(panel.bars, {}, &Bar::mark);
    panel.logX = fastest.low > 0 && (logarithmic || slowest.mark > 8 * fastest.mark);
    return panel;
}

constexpr const char* kBoxes =
    "Boxes: the quartiles and the median of a repeat's iterations, joined over the repeats. Whiskers: the 5th and 95th "
    "percentiles.";

Bar speedupBar(const compare::Row& row, const std::string& label, std::vector<Series>& legend,
               const compare::Options& options) {
    const std::string total =
        compare::totalDiffers(row, options) ? " (total " + text::ratio(row.speedup.total.value) + ")" : "";
    return plainBar(
        {label, seriesIn(legend, row.label).slot}, label, row.speedup.typical,
        text::significant(row.candidate->medianMs().value) + " ms, " + text::ratio(row.speedup.typical.value) + total);
}

/// Slow iterations get a part of a bar of phases if they add this share to the median.
constexpr double kNotableSlowShare = 0.1;

}  // namespace

Panel speedupPanel(std::span<const compare::Row> rows, const compare::Options& options) {
    Panel panel{.xLabel = "speed-up", .reference = 1};
    std::vector<Series> legend;
    for (const compare::Row& row : rows) panel.bars.push_back(speedupBar(row, row.label, legend, options));
    return panel;
}

Panel distributionPanel(std::span<const compare::Row> rows, bool logarithmic) {
    Facet facet;
    for (const compare::Row& row : rows)
        facet.members.push_back({row.candidate, {row.label, static_cast<int>(facet.members.size())}});
    return boxPanel(facet, logarithmic);
}

void addSpeedups(Figure& figure, const compare::Comparison& comparison) {
    using compare::Row;
    const auto compared = std::ranges::find_if(comparison.rows, [](const Row& row) { return row.baseline != nullptr; });
    if (compared == comparison.rows.end()) throw std::runtime_error("A speed-up needs at least two cases.");
    const bool oneBaseline = std::ranges::all_of(comparison.rows, [&](const Row& row) {
        return row.baseline == nullptr || row.baselineLabel == compared->baselineLabel;
    });
    const std::string xLabel =
        oneBaseline && compared->baselineLabel.size() <= 12 ? "speed-up over " + compared->baselineLabel : "speed-up";
    const auto panels = compare::splitBy(comparison.rows, [](const Row& row) {
        return row.group.empty() ? "" : row.candidate->first().config.textOr(opt::env);
    });
    std::vector<compare::Runs> runs(panels.size());
    std::vector<std::vector<const compare::Case*>> cases(panels.size());
    for (std::size_t index = 0; index < panels.size(); ++index) {
        for (const Row& row : panels[index]) cases[index].push_back(row.candidate);
        runs[index] = compare::representatives(cases[index]);
    }
    std::vector<Series> slots;
    for (std::size_t index = 0; const std::string& title : groupLabels(runs)) {
        Panel& panel = figure.panels.emplace_back(Panel{.title = title, .xLabel = xLabel, .reference = 1});
        for (const std::string& label : distinguishingLabels(runs[index]))
            panel.bars.push_back(speedupBar(panels[index][panel.bars.size()], label, slots, comparison.options));
        ++index;
    }
    if (!comparison.means.empty())
        figure.panels.push_back({.title = "Geometric mean", .xLabel = xLabel, .reference = 1});
    for (const compare::Mean& mean : comparison.means)
        figure.panels.back().bars.push_back(plainBar(seriesIn(slots, mean.label), mean.label, mean.speedup.typical,
                                                     text::ratio(mean.speedup.typical.value)));
    if (!comparison.rows.front().group.empty()) figure.caption = "Each bar is against the baseline above it, at 1.00×.";
}

void addDistributions(Figure& figure, const compare::Comparison& comparison) {
    for (const Facet& facet : facetsOf(*comparison.cases, {opt::env}, figure))
        figure.panels.push_back(boxPanel(facet, figure.request.logarithmic));
    figure.legend.clear();
    figure.caption = kBoxes;
}

void addPhases(Figure& figure, const compare::Comparison& comparison) {
    const std::vector<Facet> facets = facetsOf(*comparison.cases, {opt::env}, figure);
    figure.legend.clear();
    figure.legendIsOfBars = true;
    figure.caption =
        "The phases of a typical iteration add up to its median. What slow iterations add to the mean follows, if that "
        "is over a tenth.";
    for (const Facet& facet : facets) {
        Panel& panel = figure.panels.emplace_back(Panel{.title = facet.title, .xLabel = "ms per iteration"});
        for (const Facet::Member& member : facet.members) {
            const double median = member.candidate->medianMs().value;
            Bar& bar = panel.bars.emplace_back(Bar{.label = member.series.name, .text = text::significant(median)});
            std::vector<PhaseTime> phases = compare::largestPhases(compare::typicalPhases(*member.candidate));
            if (phases.empty()) phases.push_back({"no phases", median});
            if (const auto slow = compare::slowIterations(*member.candidate);
                slow.extraMs > kNotableSlowShare * median) {
                const bool hasCause = slow.period > 0 && !slow.phase.empty();
                phases.push_back({"slow iterations" + (hasCause ? ": " + slow.phase : ""), slow.extraMs});
                bar.text += " + " + text::significant(slow.extraMs);
            }
            for (double from = 0; const PhaseTime& phase : phases) {
                bar.parts.push_back({seriesIn(figure.legend, phase.name), from, from + phase.ms});
                from += phase.ms;
            }
        }
    }
}

void addOverview(Figure& figure, const compare::Comparison& comparison) {
    figure.panelsPerRow = 3;
    for (const Facet& facet : facetsOf(*comparison.cases, {opt::env}, figure)) {
        Panel total{.title = facet.title, .xLabel = "total s"};
        Panel losses{.xLabel = "iteration", .yLabel = "loss", .logY = true, .showsLoss = true};
        for (const Facet::Member& member : facet.members) {
            const stats::Estimate seconds = member.candidate->totalSeconds();
            total.bars.push_back(
                plainBar(member.series, member.series.name, seconds, text::significant(seconds.value)));
            losses.runs.push_back({member.series, &member.candidate->first()});
        }
        Panel boxes = boxPanel(facet, figure.request.logarithmic);
        boxes.title.clear();
        figure.panels.insert(figure.panels.end(), {total, boxes, losses});
    }
    figure.caption =
        std::string("Total: the timed iterations of a repeat, as a mean with its 95% interval if repeated. ") + kBoxes +
        " Loss: of the first repeat.";
}

}  // namespace gfnprof::figure
