// The figures of a comparison: how much faster each case is, and why.

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "base/utf8.h"
#include "compare/verdict.h"
#include "figure/parts.h"
#include "figure/split.h"
#include "trace/kernel_table.h"

namespace gfnprof::figure {
namespace {

using compare::Row;

/// On a linear axis, the least of bars that are further apart than this would be a sliver. Dots are never on one.
constexpr double kWidestLinearBars = 30;
constexpr std::size_t kMostReasons = 6;

double spanOfRatios(const compare::Comparison& comparison) {
    double least = 1;
    double greatest = 1;
    for (const Row& row : comparison.rows) {
        least = std::fmin(least, row.speedup.typical.value);
        greatest = std::fmax(greatest, row.speedup.typical.value);
    }
    return greatest / least;
}

/// A bar for each case.
void addOneGroup(Panel& panel, const Facets& facets, const compare::Comparison& comparison) {
    for (const Row& row : comparison.rows) {
        const stats::Estimate& ratio = row.speedup.typical;
        const std::string total = text::ratio(row.speedup.total.value);
        const bool showsTotal = compare::totalDiffers(row, comparison.options) && total != text::ratio(ratio.value);
        const Series series{row.label, facets.slotOf(row.candidate->first()).value_or(0)};
        panel.bars.push_back({.label = row.label,
                              .parts = {{series, panel.x.isLogarithmic ? 1.0 : 0.0, ratio.value}},
                              .low = ratio.low,
                              .high = ratio.high,
                              .text = text::significant(row.candidate->medianMs().value) + " ms, " +
                                      text::ratio(ratio.value) + (showsTotal ? " (total " + total + ")" : "")});
    }
}

/// Leaves out the columns of values where they would squeeze the axis or break the labels. A row keeps its star.
void fitValues(Figure& figure, Panel& panel) {
    constexpr double kLetterInches = 0.06;
    constexpr double kValueInches = 0.42;
    constexpr double kLeastAxisInches = 1.2;
    std::size_t letters = 0;
    for (const Bar& bar : panel.bars) letters = std::max(letters, utf8::width(bar.label));
    const auto columns = static_cast<double>(figure.legend.size());
    if ((kLetterInches * static_cast<double>(letters)) + (kValueInches * columns) + kLeastAxisInches <=
        figure.request.widthInches)
        return;
    for (Bar& bar : panel.bars) {
        for (Bar::Dot& dot : bar.dots) {
            if (std::exchange(dot.text, {}).ends_with('*')) bar.text = "*";
        }
    }
}

/// A row for each group, with a dot for each case but its baseline.
void addGroups(Figure& figure, Panel& panel, Facets& facets, const compare::Comparison& comparison) {
    const auto addDot = [&](const std::string& label, const stats::Estimate& ratio, bool isStarred) {
        const Series series = facets.seriesNamed(label);
        panel.bars.back().dots.push_back({series, ratio, text::ratio(ratio.value) + (isStarred ? "*" : "")});
        addToLegend(figure, series);
    };
    for (const Row& row : comparison.rows) {
        if (row.baseline == nullptr) continue;
        if (panel.bars.empty() || panel.bars.back().label != row.group) panel.bars.push_back({.label = row.group});
        addDot(row.label, row.speedup.typical, compare::totalIsFarOff(row));
    }
    keepRowsInView(figure, panel);
    if (!comparison.means.empty())
        panel.bars.push_back({.label = comparison.options.names("Geometric mean"), .standsApart = true});
    for (const compare::Mean& mean : comparison.means) {
        // One label has several means if it has several baselines.
        const auto isSame = [&](const Bar::Dot& dot) { return dot.series.name == mean.label; };
        if (std::ranges::any_of(panel.bars.back().dots, isSame))
            panel.bars.push_back({.label = "Mean of " + std::to_string(mean.groups) + " others"});
        addDot(mean.label, mean.speedup.typical, false);
    }
    fitValues(figure, panel);
    figure.legendKind = Figure::Legend::Dots;
    if (std::ranges::any_of(comparison.rows, compare::totalIsFarOff)) figure.key = compare::kTotalIsFarOffKey;
}

/// From the baseline's time, each part leads on towards the candidate's. A line is named without its text.
Panel waterfall(const Row& row, const Split& split, const Facets& facets, const Names& names) {
    Panel panel{.x = {split.quantity}};
    double ms = 0;
    for (const trace::Difference& part : split.reasons.parts) ms += part.baseUs / 1000;
    const auto addTotal = [&](const std::string& label, const compare::Case& side) {
        const Series series{label, facets.slotOf(side.first()).value_or(0)};
        panel.bars.push_back({.label = label, .parts = {{series, 0, ms}}, .text = text::significant(ms)});
    };
    const auto addStep = [&](const std::string& name, double changeMs) {
        const std::string label = names(name);
        const Series series{label, kFirstPartSlot + static_cast<int>(changeMs > 0)};
        panel.bars.push_back({.label = label,
                              .parts = {{series, ms, ms + changeMs}},
                              .text = (changeMs < 0 ? "−" : "+") + text::significant(std::abs(changeMs))});
        ms += changeMs;
    };
    addTotal(row.baselineLabel, *row.baseline);
    std::optional<double> restMs;
    for (std::size_t index = 0; const trace::Difference& part : split.reasons.parts) {
        if (split.reasons.isBeyondNoise[index++] && panel.bars.size() <= kMostReasons) {
            addStep(trace::shortKernelName(part.name.substr(0, part.name.find(" `"))), part.deltaUs() / 1000);
        } else {
            restMs = restMs.value_or(0) + (part.deltaUs() / 1000);
        }
    }
    // What is left of equal parts is only rounding.
    if (restMs && std::abs(*restMs) > 1e-9 * ms)
        addStep(panel.bars.size() > 1 ? "the rest" : "within the noise", *restMs);
    addTotal(row.label, *row.candidate);
    return panel;
}

}  // namespace

Split splitOf(const Row& row, const compare::Options& options, Parts parts) {
    if (parts == Parts::Operators) return {compare::operatorReasons(row, options), "Operator", "ms per profiled step"};
    if (parts == Parts::Kernels) return {compare::kernelReasons(row, options), "Kernel", "GPU ms per profiled step"};
    if (parts != Parts::Phases) {
        const bool byFunction = parts == Parts::Functions;
        Split byCode{compare::codeReasons(row, options, byFunction ? trace::CodeUnit::Function : trace::CodeUnit::Line),
                     byFunction ? "Function" : "Line", "ms of a mean iteration"};
        if (parts != Parts::Usual || !byCode.reasons.parts.empty()) return byCode;
    }
    return {compare::phaseReasons(row, options), "Phase", "ms of a median iteration"};
}

void addSpeedups(Figure& figure, Facets& facets, const compare::Comparison& comparison) {
    const auto compared = std::ranges::find_if(comparison.rows, &Row::baseline);
    if (compared == comparison.rows.end()) throw std::runtime_error("A speed-up needs at least two cases.");
    const bool hasOneBaseline = std::ranges::all_of(comparison.rows, [&](const Row& row) {
        return row.baseline == nullptr || row.baselineLabel == compared->baselineLabel;
    });
    const bool isMatrix = !comparison.rows.front().group.empty();
    const bool namesBaseline = hasOneBaseline && compared->baselineLabel.size() <= (isMatrix ? 18 : 12);
    Panel panel{.x = {namesBaseline ? "speed-up over " + compared->baselineLabel : "speed-up",
                      figure.request.logarithmic || isMatrix || spanOfRatios(comparison) > kWidestLinearBars},
                .reference = 1};
    if (isMatrix) {
        addGroups(figure, panel, facets, comparison);
    } else {
        addOneGroup(panel, facets, comparison);
        keepRowsInView(figure, panel);
    }
    if (!namesBaseline)
        figure.key = text::sentences(
            {"Each is against " + (hasOneBaseline ? compared->baselineLabel : "the baseline of its row") + ".",
             figure.key});
    figure.panels.push_back(std::move(panel));
}

void addReasons(Figure& figure, const Facets& facets, const compare::Comparison& comparison) {
    const std::string& wanted = figure.request.candidate;
    for (const Row& row : comparison.rows) {
        if (row.baseline == nullptr ||
            (!wanted.empty() && std::ranges::count(row.candidate->runs, wanted, &Run::id) == 0))
            continue;
        const Split split = splitOf(row, comparison.options, figure.request.parts);
        if (split.reasons.parts.empty()) continue;
        figure.panels.emplace_back(waterfall(row, split, facets, comparison.options.names)).title = row.group;
    }
    if (figure.panels.empty()) {
        const bool needsProfiles = figure.request.parts != Parts::Usual && figure.request.parts != Parts::Phases;
        throw std::runtime_error(
            std::string("Reasons need a case and its baseline, both with ") +
            (needsProfiles ? "a profile that has " +
                                 std::string(kPartsNames.at(static_cast<std::size_t>(figure.request.parts))) + "."
                           : "phases."));
    }
    figure.key = "The parts lead from the baseline's time to the case's.";
}

}  // namespace gfnprof::figure
