#include "charts/panel_chart.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "charts/hatch.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

class HatchedBox : public QCPItemRect {
public:
    HatchedBox(QCustomPlot* plot, int slot, Theme theme) : QCPItemRect(plot), slot_(slot), theme_(std::move(theme)) {}

protected:
    void draw(QCPPainter* painter) override {
        const QRectF box = QRectF(topLeft->pixelPosition(), bottomRight->pixelPosition()).normalized();
        if (box.width() < 1e5) drawHatchedBox(*painter, box, slot_, theme_);
    }

private:
    int slot_;
    Theme theme_;
};

/// Broken at spaces, and within a word only if that alone is too wide.
QString wrapped(const QString& text, const QFont& font, int width) {
    QTextLayout layout(text.simplified(), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line; (line = layout.createLine()).isValid();) {
        line.setLineWidth(width);
        lines << layout.text().mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines.join('\n');
}

/// The least and the greatest that are finite, and positive on a logarithmic axis.
class Extent {
public:
    explicit Extent(bool logarithmic) : logarithmic_(logarithmic) {}
    void add(std::initializer_list<double> values) {
        for (const double value : values) {
            if (!std::isfinite(value) || (logarithmic_ && value <= 0)) continue;
            low_ = std::fmin(low_, value);
            high_ = std::fmax(high_, value);
        }
    }
    /// A linear one starts at zero.
    QCPRange padded() const {
        if (std::isnan(low_)) return {logarithmic_ ? 0.5 : 0, 2};
        const double margin = std::max(1.15, std::pow(high_ / low_, 0.05));
        return logarithmic_ ? QCPRange(low_ / margin, high_ * margin)
                            : QCPRange(std::min(0.0, low_), high_ > 0 ? 1.04 * high_ : 1);
    }

private:
    bool logarithmic_;
    double low_ = kNaN;
    double high_ = kNaN;
};

}  // namespace

PanelChart::PanelChart(QWidget* parent) : Plot(parent) {
    setInteractions({});
}

void PanelChart::setPanel(figure::Panel panel) {
    panel_ = std::move(panel);
    resetView();
}

int PanelChart::heightOfBars(const figure::Panel& panel, const QFont& font, int labelWidth) {
    const QFontMetrics metrics(font);
    qsizetype lines = 1;
    for (const figure::Bar& bar : panel.bars) {
        if (labelWidth > 0) lines = std::max(lines, wrapped(oneLine(bar.label), font, labelWidth).count('\n') + 1);
    }
    const auto row = static_cast<int>((lines * metrics.height()) + (panel.bars.size() > 4 ? 1 : 8));
    return (static_cast<int>(panel.bars.size()) * row) + (2 * metrics.height()) + 14;
}

void PanelChart::addStroke(QPointF from, QPointF to, const QPen& pen, bool goesOn) {
    auto* line = new QCPItemLine(this);
    line->start->setCoords(from);
    line->end->setCoords(to);
    line->setPen(pen);
    if (goesOn) line->setHead(QCPLineEnding(QCPLineEnding::esLineArrow, 5, 4));
}

void PanelChart::buildBars() {
    const Theme colors = theme();
    const QFontMetrics metrics(colors.font);
    const int labelWidth = labelWidth_.value_or(width() / 3);
    const auto labels = QSharedPointer<QCPAxisTickerText>::create();
    const auto texts = QSharedPointer<QCPAxisTickerText>::create();
    const auto rows = static_cast<double>(panel_.bars.size());
    const double half = std::min(0.36, 7.0 * rows / std::max(1, height() - (2 * metrics.height()) - 14));
    Extent extent(panel_.logX);
    extent.add({panel_.reference});
    QMargins room(labelWidth_.value_or(0), 2, textWidth_, 0);
    for (const figure::Bar& bar : panel_.bars) {
        extent.add({bar.mark, bar.low, bar.parts.empty() ? kNaN : std::min(bar.high, 3 * bar.parts.back().to)});
        for (const figure::Bar::Part& part : bar.parts)
            extent.add({part.from, part.to, std::isnan(bar.mark) ? kNaN : bar.high});
    }
    const QCPRange range = extent.padded();
    for (double row = 0; const figure::Bar& bar : panel_.bars) {
        for (const figure::Bar::Part& part : bar.parts) {
            if (!std::isfinite(part.to)) continue;
            auto* box = new HatchedBox(this, part.series.slot, colors);
            box->topLeft->setCoords(part.from, row - half);
            box->bottomRight->setCoords(part.to, row + half);
        }
        const QPen ink(colors.text, 1);
        if (std::isfinite(bar.low))
            addStroke({std::max(bar.low, range.lower), row}, {std::min(bar.high, range.upper), row}, ink,
                      bar.high > range.upper);
        // A whisker that runs off the scale ends in an arrow, and has no cap.
        for (const double end : {bar.low, bar.high}) {
            if (range.contains(end)) addStroke({end, row - (half / 2)}, {end, row + (half / 2)}, ink);
        }
        if (std::isfinite(bar.mark)) addStroke({bar.mark, row - half}, {bar.mark, row + half}, QPen(colors.text, 1.5));
        const QString label = labelWidth > 0 ? wrapped(oneLine(bar.label), colors.font, labelWidth) : QString();
        room.setLeft(std::max(room.left(), metrics.size(0, label).width()));
        room.setRight(std::max(room.right(), metrics.horizontalAdvance(qt(bar.text))));
        labels->addTick(row, label);
        texts->addTick(row++, qt(bar.text));
    }
    if (std::isfinite(panel_.reference))
        addStroke({panel_.reference, -0.5}, {panel_.reference, rows - 0.5}, QPen(colors.muted, 0.8, Qt::DashLine));
    xAxis->setRange(range);
    for (QCPAxis* axis : {yAxis, yAxis2}) {
        axis->setVisible(true);
        axis->setTicker(axis == yAxis ? labels : texts);
        axis->setRange(-0.5, rows - 0.5);
        axis->setRangeReversed(true);
        axis->setSubTicks(false);
        axis->setTickPen(Qt::NoPen);  // Before a number, a tick reads as a minus.
        axis->setTickLength(0);
        axis->setTickLabelPadding(4);
        axis->setTickLabelFont(colors.font);
        axis->setTickLabelColor(colors.text);
        axis->grid()->setVisible(false);
    }
    yAxis2->setBasePen(Qt::NoPen);
    axisRect()->setAutoMargins(QCP::msBottom);
    axisRect()->setMargins(room + QMargins(8, 0, 7, 0));
    plotWidth_ = width() - room.left() - room.right() - 15;
}

void PanelChart::buildLines() {
    const Theme colors = theme();
    constexpr std::array shapes{QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare, QCPScatterStyle::ssTriangle,
                                QCPScatterStyle::ssDiamond, QCPScatterStyle::ssTriangleInverted};
    Extent across(panel_.logX);
    Extent up(panel_.logY);
    QMap<double, QString> places;
    for (const figure::Line& line : panel_.lines) {
        QCPGraph* curve = addGraph();
        const QColor ink = colors.seriesColor(line.series.slot);
        curve->setPen(colors.seriesPen(line.series.slot, 1.6));
        curve->setAdaptiveSampling(false);
        if (line.points.size() <= 12)
            curve->setScatterStyle({shapes.at(line.series.slot % shapes.size()), QPen(ink), ink, 4});
        for (const figure::Point& point : line.points) {
            curve->addData(point.x, point.y.value);
            across.add({point.x});
            up.add(
                {point.y.value, std::max(point.y.low, point.y.value / 3), std::min(point.y.high, 3 * point.y.value)});
            places[point.x] = qt(text::meanCount(point.x));
        }
    }
    xAxis->setRange(across.padded());
    yAxis->setRange(up.padded());
    for (const figure::Line& line : panel_.lines) {
        for (const figure::Point& point : line.points) {
            if (!std::isfinite(point.y.low)) continue;
            addStroke({point.x, std::max(point.y.low, yAxis->range().lower)},
                      {point.x, std::min(point.y.high, yAxis->range().upper)},
                      QPen(colors.seriesColor(line.series.slot), 1.2), point.y.high > yAxis->range().upper);
        }
    }
    // The values of a sweep make better ticks than round numbers, where they lie far enough apart.
    double closest = std::numeric_limits<double>::infinity();
    const QList<double> keys = places.keys();
    for (qsizetype index = 1; index < keys.size(); ++index)
        closest = std::min(closest, std::log(keys[index] / keys[index - 1]));
    if (panel_.logX && panel_.logY &&
        closest / std::log(xAxis->range().upper / xAxis->range().lower) * (width() - 70) > 38) {
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->setTicks(places);
        xAxis->setTicker(ticker);
    }
}

void PanelChart::build() {
    if (panel_.bars.empty() && panel_.lines.empty()) {
        yAxis2->setVisible(false);
        showNote({});
        return;
    }
    setScale(xAxis, panel_.logX);
    setScale(yAxis, panel_.logY);
    xAxis->setLabel(oneLine(panel_.xLabel));
    yAxis->setLabel(oneLine(panel_.yLabel));
    if (panel_.bars.empty()) {
        buildLines();
    } else {
        buildBars();
    }
}

QString PanelChart::readOut(double /*x*/, double y) const {
    const auto row = std::llround(y);
    if (row < 0 || row >= std::ssize(panel_.bars)) return {};
    const figure::Bar& bar = panel_.bars[row];
    return oneLine(bar.label + ": " + bar.text) +
           (std::isfinite(bar.low) ? "\nwhisker from " + number(bar.low) + " to " + number(bar.high) : "");
}

}  // namespace gfnprof::ui
