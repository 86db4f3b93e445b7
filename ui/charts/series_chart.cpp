#include "charts/series_chart.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "charts/line_graph.h"

namespace gfnprof::ui {
namespace {

std::int64_t lastOfWarmUp(const Run& run) {
    return run.numberOf(std::ssize(run.warmup.ms) - 1);
}

}  // namespace

SeriesChart::SeriesChart(QWidget* parent) : Plot(parent) {
    setScale(xAxis, false, true);
    xAxis->setLabel("iteration");
    setPlottingHint(QCP::phFastPolylines);
    // The vertical range always follows the values in view.
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    setMeasure(Measure::Time, false);
}

void SeriesChart::setMeasure(Measure measure, bool logarithmic) {
    measure_ = measure;
    setScale(yAxis, logarithmic);
    yAxis->setLabel(measure == Measure::Time ? "ms per iteration" : "ms per transition");
    if (measure == Measure::Loss) yAxis->setLabel("loss");
}

QString SeriesChart::explanation(bool withWidth) const {
    const bool warmsUp = std::ranges::any_of(runs_, [](const ShownRun& shown) { return shown.run->warmup.size() > 0; });
    return QString("Faint: each iteration. Strong: %1.%2%3")
        .arg(qt(withWidth ? "median of " + text::grouped(window_) : "rolling median"),
             warmsUp ? " Shaded: warm-up." : "", hasCompilations() ? " ▼: compiling, off the scale." : "");
}

bool SeriesChart::hasCompilations() const {
    return measure_ != Measure::Loss &&
           std::ranges::any_of(runs_, [](const ShownRun& shown) { return !shown.run->compilations.empty(); });
}

void SeriesChart::markCompilations() {
    double highest = 0;
    for (int index = 0; const ShownRun& shown : runs_) {
        std::set<double> marked;
        for (const Compilation& compilation : shown.run->compilations) {
            marked.insert(static_cast<double>(compilation.iteration));
            auto* mark = new QCPItemText(this);
            mark->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
            mark->position->setCoords(static_cast<double>(compilation.iteration), 0);
            mark->setPositionAlignment(Qt::AlignTop | Qt::AlignHCenter);
            mark->setText("▼");
            mark->setFont(theme().font);
            mark->setColor(theme().seriesColor(shown.slot));
        }
        for (const QCPGraphData& point : *graph(index++)->data()) {
            if (!marked.contains(point.key)) highest = std::fmax(highest, point.value);
        }
    }
    // Compiling takes a thousand times as long as an iteration, and would flatten all the rest.
    if (highest > 0) yAxis->setRangeUpper((yAxis->scaleType() == QCPAxis::stLogarithmic ? 1.8 : 1.15) * highest);
    // An SVG is not clipped.
    for (int index = 0; index < graphCount(); ++index) {
        for (QCPGraphData& point : *graph(index)->data()) point.value = std::min(point.value, yAxis->range().upper);
    }
}

double SeriesChart::lastIteration() const {
    double last = 2;
    for (const ShownRun& shown : runs_) {
        const auto made = static_cast<double>(Curve(*shown.run, measure_).size());
        const Values& config = shown.run->config;
        const auto planned =
            static_cast<double>(config.get(opt::warmupIters).value_or(0) + config.get(opt::nIterations).value_or(0));
        // A live run's axis grows in a few jumps, so that the picture does not creep.
        const double room = std::exp2(std::ceil(std::log2(std::max(made, 256.0))));
        last = std::max({last, made, shown.run->status == Status::Running ? std::min(planned, room) : 0});
    }
    return last;
}

void SeriesChart::shadeWarmUp() {
    std::set<std::int64_t> lengths;
    for (const ShownRun& shown : runs_) lengths.insert(lastOfWarmUp(*shown.run));
    lengths.erase(0);
    for (const std::int64_t length : lengths) {
        auto* band = new QCPItemRect(this);
        band->setLayer("background");
        band->setPen(Qt::NoPen);
        band->setBrush(withAlpha(theme().text, 16));
        for (QCPItemPosition* corner : {band->topLeft, band->bottomRight})
            corner->setTypeY(QCPItemPosition::ptAxisRectRatio);
        band->topLeft->setCoords(std::max(0.0, xAxis->range().lower), 0);
        band->bottomRight->setCoords(
            std::clamp(static_cast<double>(length) + 0.5, xAxis->range().lower, xAxis->range().upper), 1);
    }
}

void SeriesChart::addLine(Points points, const QPen& pen, bool smooth) {
    if (yAxis->scaleType() == QCPAxis::stLogarithmic)
        std::ranges::replace_if(points.y, [](double y) { return y <= 0; }, kNaN);
    auto* line = new LineGraph(*this);
    line->setAntialiased(smooth);
    line->setPen(pen);
    if (points.x.size() == 1) line->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
    line->setData(points.x, points.y, true);
}

void SeriesChart::build() {
    const QCPRange whole(0, lastIteration());
    xAxis->setRange(isZoomed() && xAxis->range().size() < whole.size()
                        ? QCPRange(xAxis->range().lower, std::max(xAxis->range().upper, xAxis->range().lower + 2))
                              .bounded(0, whole.upper)
                        : whole);
    const auto first = static_cast<qsizetype>(xAxis->range().lower);
    const auto last = static_cast<qsizetype>(std::ceil(xAxis->range().upper));
    const qsizetype pixels = std::max(100, width());
    const qsizetype stride = 1 + (4 * (last - first) / pixels);
    // The limit keeps the cost of a redraw from growing with the run.
    window_ = std::clamp<qsizetype>(stride | 1, 9, 301);

    shadeWarmUp();
    const Theme colors = theme();
    for (const ShownRun& shown : runs_) {
        const QPen pen(withAlpha(colors.seriesColor(shown.slot), 90), colors.dashes ? 0.7 : 1);
        addLine(Curve(*shown.run, measure_).envelope(first, last, pixels), pen, colors.dashes || last - first < pixels);
    }
    // In a crowd, wide lines hide each other, and Qt draws them ten times as slowly.
    const double medianWidth = runs_.size() > 16 && !colors.dashes ? 1 : 2;
    for (const ShownRun& shown : runs_) {
        addLine(Curve(*shown.run, measure_).rollingMedian(first, last, window_, stride),
                colors.seriesPen(shown.slot, medianWidth), true);
    }
    fitValues(true);
    if (hasCompilations()) markCompilations();
}

QString SeriesChart::readOut(double x, double /*y*/) const {
    const qsizetype iteration = std::llround(x);
    QString text;
    for (const ShownRun& shown : runs_) {
        const double value = Curve(*shown.run, measure_).at(iteration);
        if (std::isnan(value)) continue;
        text += "\n" + shown.label + ": " + number(value) + (measure_ == Measure::Loss ? "" : " ms");
        if (iteration <= lastOfWarmUp(*shown.run)) text += " (warm-up)";
        const auto compilation = std::ranges::find(shown.run->compilations, iteration, &Compilation::iteration);
        if (compilation != shown.run->compilations.end() && measure_ != Measure::Loss)
            text += qt(", compiling for " + text::duration(compilation->seconds) + ": " + compilation->reason);
    }
    return text.isEmpty() ? text : "Iteration " + qt(text::grouped(iteration)) + text;
}

}  // namespace gfnprof::ui
