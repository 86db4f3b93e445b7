#include "charts/distribution_chart.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

void DistributionChart::setDistribution(std::optional<Distribution> distribution, int slot) {
    shown_ = std::move(distribution).value_or(Distribution{});
    slot_ = slot;
}

QString DistributionChart::title() const {
    if (side_ == Side::Target) {
        if (shown_.kind == "heatmap" && !values().empty()) return "True (full colour: " + number(largest()) + ")";
        return shown_.kind == "scatter" && !values().empty()
                   ? "True, " + qt(text::grouped(std::ssize(values()) / 2)) + " samples"
                   : "True";
    }
    if (shown_.kind.empty()) return "Learned";
    return shown_.draws > 0 ? "Learned, " + qt(text::grouped(shown_.draws)) + " samples" : "Learned, exact";
}

double DistributionChart::largest() const {
    double result = 1e-12;
    for (const auto* side : {&shown_.learned, &shown_.target}) {
        for (const double value : *side) result = std::fmax(result, value);
    }
    return result;
}

void DistributionChart::buildHistogram() {
    auto* bars = new QCPBars(xAxis, yAxis);
    bars->setData({shown_.x.begin(), shown_.x.end()}, {values().begin(), values().end()});
    bars->setWidth(0.85 * spacing());
    bars->setPen(Qt::NoPen);
    bars->setBrush(color());
    yAxis->setLabel("probability");
    setView(binRange(), {0, 1.05 * largest()});
    if (shown_.names.size() != shown_.x.size()) return;
    // Counted from the end, where the bar is that a name matters for.
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    const auto count = std::ssize(shown_.x);
    for (auto bar = count - 1; bar >= 0; bar -= 1 + (count * 40 / std::max(width(), 100))) {
        names->addTick(shown_.x[static_cast<std::size_t>(bar)], oneLine(shown_.names[static_cast<std::size_t>(bar)]));
    }
    xAxis->setTicker(names);
}

void DistributionChart::buildHeatMap() {
    const int size = static_cast<int>(shown_.x.size());
    auto* map = new QCPColorMap(xAxis, yAxis);
    map->data()->setSize(size, size);
    map->data()->setRange({shown_.x.front(), shown_.x.back()}, {shown_.x.front(), shown_.x.back()});
    for (int cell = 0; cell < size * size; ++cell) {
        map->data()->setCell(cell % size, cell / size, std::fmax(0, values()[static_cast<std::size_t>(cell)]));
    }
    QCPColorGradient gradient;
    gradient.setColorStops({{0, theme().background}, {1, theme().seriesColor(slot_)}});
    map->setGradient(gradient);
    map->setDataRange({0, largest()});
    map->setInterpolate(false);
    setView(binRange(), binRange());
}

void DistributionChart::buildScatter() {
    QCPGraph* points = addGraph();
    for (std::size_t i = 0; i + 1 < values().size(); i += 2) {
        if (std::isfinite(values()[i] + values()[i + 1])) points->addData(values()[i], values()[i + 1]);
    }
    points->setPen(Qt::NoPen);
    points->setAdaptiveSampling(false);
    points->setLineStyle(QCPGraph::lsNone);
    points->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Qt::NoPen), QBrush(withAlpha(color(), 120)), 3});

    // The view holds the middle 99% of each side, so that one far sample does not shrink the rest to a dot.
    const auto range = [&](std::size_t coordinate) {
        QCPRange result(0, 0);
        for (const auto* side : {&shown_.learned, &shown_.target}) {
            std::vector<double> numbers;
            for (std::size_t i = coordinate; i < side->size(); i += 2) numbers.push_back((*side)[i]);
            for (const double tail : {0.005, 0.995}) result.expand(stats::quantile(numbers, tail));
        }
        return QCPRange(result.lower - (0.1 * result.size()), result.upper + (0.1 * result.size()));
    };
    setView(range(0), range(1));
}

void DistributionChart::build() {
    const bool wholeNumbers = shown_.kind != "scatter" && spacing() >= 1;
    setScale(xAxis, false, wholeNumbers);
    setScale(yAxis, false, shown_.kind == "heatmap");
    xAxis->setLabel(oneLine(shown_.xLabel));
    yAxis->setLabel(oneLine(shown_.yLabel));
    if (values().empty()) {
        showNote(shown_.kind.empty() ? "Nothing was kept." : "Unknown: the states cannot\nbe enumerated.");
    } else if (shown_.kind == "histogram") {
        buildHistogram();
    } else if (shown_.kind == "heatmap") {
        buildHeatMap();
    } else {
        buildScatter();
    }
}

QString DistributionChart::readOut(double x, double y) const {
    if (shown_.kind != "histogram" && shown_.kind != "heatmap") return number(x) + ", " + number(y);
    const bool flat = shown_.kind == "histogram";
    if (!binRange().contains(x) || (!flat && !binRange().contains(y))) return {};
    const auto bin = [&](double at) {
        return std::min(shown_.x.size() - 1, static_cast<std::size_t>((at - binRange().lower) / spacing()));
    };
    const std::size_t cell = bin(x) + (flat ? 0 : bin(y) * shown_.x.size());
    QString place =
        shown_.names.size() == shown_.x.size() ? oneLine(shown_.names[bin(x)]) : QString::number(shown_.x[bin(x)]);
    if (!flat) place += ", " + QString::number(shown_.x[bin(y)]);
    return place + "\nlearned " + number(shown_.learned[cell]) + "\ntrue " +
           number(shown_.target.empty() ? kNaN : shown_.target[cell]);
}

}  // namespace gfnprof::ui
