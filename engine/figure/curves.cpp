// The figures with a line for each case, and a band for its repeats.

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/text.h"
#include "figure/curve.h"
#include "figure/parts.h"

namespace gfnprof::figure {
namespace {

/// The median of the repeats' values, between the least and the greatest.
stats::Estimate acrossRepeats(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return {};
    const auto [least, greatest] = std::ranges::minmax(values);
    return {stats::quantileInPlace(values, 0.5), least, greatest};
}

std::span<const Facet::Member> membersInView(const Facet& facet, const View& view, Panel& panel) {
    if (facet.members.size() > view.lines) {
        panel.notes.push_back({"The first " + std::to_string(view.lines) + " of " +
                               text::counted(std::ssize(facet.members), "case") + ". An export has all."});
    }
    return std::span(facet.members).first(std::min(view.lines, facet.members.size()));
}

void addLegend(Figure& figure) {
    for (const Panel& panel : figure.panels) {
        for (const Line& line : panel.lines) addToLegend(figure, line.series);
    }
}

bool anyLine(const Figure& figure, const std::function<bool(const Line&)>& test) {
    return std::ranges::any_of(figure.panels,
                               [&](const Panel& panel) { return std::ranges::any_of(panel.lines, test); });
}

std::int64_t lastIterationOf(const Facet& facet) {
    std::int64_t last = 2;
    for (const Facet::Member& member : facet.members) {
        for (const Run* run : member.candidate->runs) {
            const std::int64_t made = Curve(*run, Measure::Time).size();
            const std::int64_t planned =
                run->config.get(opt::warmupIters).value_or(0) + run->config.get(opt::nIterations).value_or(0);
            // A live run's axis grows in a few jumps, so that the picture does not creep.
            const auto room =
                static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::max<std::int64_t>(made, 256))));
            last = std::max({last, made, run->status == Status::Running ? std::min(planned, room) : 0});
        }
    }
    return last;
}

/// The iterations in view, and how densely a line samples them.
struct Sampling {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t pixels = 0;

    std::int64_t stride() const { return 1 + (4 * (last - first) / pixels); }
    /// The limit keeps the cost of a redraw from growing with the run.
    std::int64_t window() const { return std::clamp<std::int64_t>(stride() | 1, 9, 301); }
};

Line curveOf(const Facet::Member& member, Measure measure, const Sampling& sampling, bool withIterations) {
    const compare::Runs& runs = member.candidate->runs;
    Line line{.series = member.series, .hasBand = runs.size() > 1};
    std::int64_t last = 0;
    for (const Run* run : runs) last = std::max(last, std::min(sampling.last, Curve(*run, measure).size()));
    std::vector<double> values(runs.size());
    for (std::int64_t next = std::max<std::int64_t>(sampling.first, 1); next < last + sampling.stride();
         next += sampling.stride()) {
        const std::int64_t centre = std::min(next, last);
        std::ranges::transform(runs, values.begin(), [&](const Run* run) {
            return Curve(*run, measure).medianAround(centre, sampling.window());
        });
        line.points.push_back({static_cast<double>(centre), acrossRepeats(values)});
        if (!line.hasBand) line.points.back().y = {line.points.back().y.value};
    }
    const auto newest = std::ranges::find_if(runs.rbegin(), runs.rend(), &Run::iterationsMade);
    if (withIterations && newest != runs.rend())
        line.faint = Curve(**newest, measure).envelope(sampling.first, sampling.last, sampling.pixels);
    for (const Run* run : measure == Measure::Loss ? compare::Runs() : runs) {
        for (const Compilation& compilation : run->compilations) {
            const auto x = static_cast<double>(compilation.iteration);
            if (std::ranges::count(line.marks, x, &Line::Mark::x) == 0)
                line.marks.push_back(
                    {x, "compiling for " + text::duration(compilation.seconds) + ": " + compilation.reason});
        }
    }
    return line;
}

std::string describeMedians(const Facet& facet) {
    std::vector<std::string> medians;
    for (const Facet::Member& member : facet.members) {
        compare::Case finished = *member.candidate;
        std::erase_if(finished.runs, std::not_fn(&Run::isFullyTimed));
        medians.push_back(member.series.name + " " +
                          (finished.runs.empty() ? "none, as it is " + member.candidate->first().stateText()
                                                 : text::significant(finished.medianMs().value) + " ms"));
    }
    return medians.size() <= 8 ? "Medians: " + text::join(medians, ", ") + "." : "";
}

bool hasLoss(const Run& run) {
    const auto isKnown = [](double loss) { return std::isfinite(loss); };
    return std::ranges::any_of(run.warmup.loss, isKnown) || std::ranges::any_of(run.timed.loss, isKnown);
}

using Quantity = double (*)(const Evaluation&);

/// Is NaN outside the line.
double interpolated(const std::vector<Point>& points, double x) {
    const auto after = std::ranges::lower_bound(points, x, {}, &Point::x);
    if (after == points.end() || (after == points.begin() && after->x > x)) return kNaN;
    if (after->x == x) return after->y.value;
    const Point& before = *std::prev(after);
    return std::lerp(before.y.value, after->y.value, (x - before.x) / (after->x - before.x));
}

/// The repeats reach an evaluation at different times, so each is read off at the median of those.
void addQualityLine(Panel& panel, const Facet::Member& member, Quantity quantity, bool byIteration) {
    std::vector<Line> repeats;
    std::map<std::int64_t, std::vector<double>> placesByIteration;
    for (const Run* run : member.candidate->runs) {
        Line repeat{member.series};
        for (const Evaluation& each : run->evaluations) {
            const double x = byIteration ? static_cast<double>(each.iteration) : each.seconds;
            if (!std::isfinite(quantity(each)) || !(x >= 0)) continue;
            repeat.points.push_back({x, {quantity(each)}});
            placesByIteration[each.iteration].push_back(x);
        }
        std::ranges::stable_sort(repeat.points, {}, &Point::x);
        if (!repeat.points.empty()) repeats.push_back(std::move(repeat));
    }
    if (repeats.empty()) return;
    Line& line = panel.lines.emplace_back(Line{.series = member.series, .hasBand = repeats.size() > 1});
    std::vector<double> values(repeats.size());
    for (auto& [iteration, places] : placesByIteration) {
        const double x = stats::quantileInPlace(places, 0.5);
        std::ranges::transform(repeats, values.begin(),
                               [x](const Line& repeat) { return interpolated(repeat.points, x); });
        const stats::Estimate y = acrossRepeats(values);
        if (!std::isnan(y.value)) line.points.push_back({x, line.hasBand ? y : stats::Estimate{y.value}});
    }
    std::ranges::stable_sort(line.points, {}, &Point::x);
    std::ranges::move(repeats, std::back_inserter(panel.repeats));
}

/// Gives the last evaluation of each of the facet's runs that has one.
std::vector<Evaluation> lastEvaluations(const Facet& facet) {
    std::vector<Evaluation> all;
    for (const Facet::Member& member : facet.members) {
        for (const Run* run : member.candidate->runs) {
            if (!run->evaluations.empty()) all.push_back(run->evaluations.back());
        }
    }
    return all;
}

bool hasNoMeasure(const Evaluation& each) {
    return std::isnan(each.l1) && std::isnan(each.logZTrue);
}

Panel qualityPanel(const Facet& facet, const Request& request) {
    std::vector<Evaluation> last = lastEvaluations(facet);
    if (request.kind != Kind::LogZ) std::erase_if(last, hasNoMeasure);
    Panel panel{.title = facet.title,
                .x = {.label = request.byIteration ? "iteration" : "seconds of training",
                      .isLogarithmic = request.logarithmic,
                      .isWhole = request.byIteration},
                .linesMayCoincide = request.byIteration};
    Quantity quantity = [](const Evaluation& each) { return each.logZ; };
    if (request.kind == Kind::LogZ) {
        panel.y.label = "log Z";
        const double truth = last.front().logZTrue;
        if (std::ranges::count(last, truth, &Evaluation::logZTrue) == std::ssize(last)) panel.reference = truth;
    } else if (std::ranges::none_of(last, [](const Evaluation& each) { return std::isnan(each.l1); })) {
        panel.y.label = "L1 to the target";
        quantity = [](const Evaluation& each) { return each.l1; };
    } else {
        panel.y.label = "error of log Z";
        quantity = [](const Evaluation& each) { return std::abs(each.logZ - each.logZTrue); };
    }
    for (const Facet::Member& member : membersInView(facet, request.view, panel))
        addQualityLine(panel, member, quantity, request.byIteration);
    return panel;
}

/// A legend of one line is not drawn, so that line is named here.
std::string describeUnmeasured(const Figure& figure, const std::vector<Facet>& shown) {
    const auto hasOne = [](const Facet& facet) { return std::ranges::any_of(lastEvaluations(facet), hasNoMeasure); };
    if (figure.request.kind == Kind::LogZ || std::ranges::none_of(shown, hasOne)) return {};
    return figure.legend.size() == 1 ? "Only " + figure.legend.front().name + " has a true log Z to measure by."
                                     : "Cases without a true log Z are left out.";
}

}  // namespace

Panel curvePanel(const Facet& facet, const Request& request, bool showsLoss) {
    const Measure time = request.perTransition ? Measure::TimePerTransition : Measure::Time;
    const auto [from, to] =
        request.view.iterations.value_or(std::pair(0.0, static_cast<double>(lastIterationOf(facet))));
    Panel panel{.title = facet.title,
                .x = {"iteration", false, from, to, true},
                .y = {request.perTransition ? "ms per transition" : "ms per iteration", request.logarithmic},
                .linesMayCoincide = showsLoss,
                .showsLoss = showsLoss};
    if (showsLoss) panel.y = {"loss", true};
    const Sampling sampling{static_cast<std::int64_t>(from), static_cast<std::int64_t>(std::ceil(to)),
                            std::max(100, request.view.pixels)};
    std::set<std::int64_t> warmupEnds;
    for (const Facet::Member& member : membersInView(facet, request.view, panel)) {
        // Among several panels, the band stands for the single iterations.
        const bool withIterations = member.candidate->runs.size() == 1 || facet.title.empty();
        const bool isCrowded = facet.members.size() > (showsLoss ? 1 : 8);
        panel.lines.push_back(
            curveOf(member, showsLoss ? Measure::Loss : time, sampling, withIterations && !isCrowded));
        for (const Run* run : member.candidate->runs) {
            panel.runs.push_back({member.series, run});
            if (run->warmup.size() > 0) warmupEnds.insert(run->numberOf(std::ssize(run->warmup.ms) - 1));
        }
        // A script's loss may well be negative.
        for (const Point& point : panel.lines.back().points)
            panel.y.isLogarithmic = panel.y.isLogarithmic && !(point.y.value < 0);
    }
    if (!warmupEnds.empty())
        panel.warmupEnds = {static_cast<double>(*warmupEnds.begin()), static_cast<double>(*warmupEnds.rbegin())};
    if (warmupEnds.size() == 1) panel.warmupEnds.pop_back();
    return panel;
}

void addIterations(Figure& figure, const Facets& facets) {
    const bool showsLoss = figure.request.kind == Kind::Loss;
    const std::vector<Facet> shown = facetsInView(
        figure, facets.all(), [&](const Run& run) { return showsLoss ? hasLoss(run) : run.iterationsMade() > 0; });
    if (shown.empty())
        throw std::runtime_error(showsLoss ? "None of these runs has recorded a loss."
                                           : "None of these runs has any iterations to draw.");
    Request request = figure.request;
    double whole = 0;
    for (const Facet& facet : shown) whole = std::max(whole, static_cast<double>(lastIterationOf(facet)));
    const auto [from, to] = request.view.iterations.value_or(std::pair(0.0, whole));
    const double width = std::clamp(to - from, 2.0, whole);
    request.view.iterations = {std::clamp(from, 0.0, whole - width), std::clamp(from, 0.0, whole - width) + width};
    request.view.pixels /= static_cast<int>(std::min<std::size_t>(shown.size(), 3));
    for (const Facet& facet : shown) figure.panels.push_back(curvePanel(facet, request, showsLoss));
    const bool isAnyLinear =
        std::ranges::any_of(figure.panels, [](const Panel& panel) { return !panel.y.isLogarithmic; });
    for (Panel& panel : figure.panels) panel.y.isLogarithmic = !isAnyLinear;
    shareAxes(figure.panels, !showsLoss && shown.size() > 1);
    addLegend(figure);

    const bool hasBands = anyLine(figure, &Line::hasBand);
    const bool hasFaint = anyLine(figure, [](const Line& line) { return !line.faint.x.empty(); });
    const bool warmsUp =
        std::ranges::any_of(figure.panels, [](const Panel& panel) { return !panel.warmupEnds.empty(); });
    const char* faint = hasBands ? "Faint: the last repeat." : "Faint: each iteration.";
    figure.key = text::sentences(
        {"Line: rolling median.", hasBands ? "Band: the range of the repeats." : "", hasFaint ? faint : "",
         warmsUp ? "Grey: warm-up." : "",
         anyLine(figure, [](const Line& line) { return !line.marks.empty(); }) ? "▼: compiling, off the scale." : ""});
    if (shown.size() == 1 && !request.perTransition && !showsLoss) figure.caption = describeMedians(shown.front());
}

void addQuality(Figure& figure, const Facets& facets) {
    const std::vector<Facet> shown =
        facetsInView(figure, facets.all(), [](const Run& run) { return !run.evaluations.empty(); });
    if (shown.empty()) throw std::runtime_error("None of these runs was evaluated.");
    double shortest = HUGE_VAL;
    double longest = 0;
    for (const Facet& facet : shown) {
        Panel panel = qualityPanel(facet, figure.request);
        for (const Line& line : panel.lines) {
            if (line.points.empty() || line.points.back().x <= 0) continue;
            shortest = std::min(shortest, line.points.back().x);
            longest = std::max(longest, line.points.back().x);
        }
        if (!panel.lines.empty()) figure.panels.push_back(std::move(panel));
    }
    if (figure.panels.empty())
        throw std::runtime_error(figure.request.kind == Kind::LogZ
                                     ? "None of these runs has a log Z."
                                     : "None of these runs has an L1 or a true log Z to measure its quality by.");
    // On a shared linear axis, the fastest workload would be a sliver.
    for (Panel& panel : figure.panels) panel.x.isLogarithmic |= figure.panels.size() > 1 && longest > 12 * shortest;
    shareAxes(figure.panels, false);
    addLegend(figure);
    const bool hasTruth =
        std::ranges::any_of(figure.panels, [](const Panel& panel) { return !std::isnan(panel.reference); });
    figure.key =
        text::sentences({anyLine(figure, &Line::hasBand) ? "Line: the median of the repeats. Band: their range." : "",
                         hasTruth ? "Dashed: the true log Z." : "", describeUnmeasured(figure, shown)});
    if (!figure.request.byIteration) figure.caption = "Seconds include the warm-up, and leave out evaluating.";
}

}  // namespace gfnprof::figure
