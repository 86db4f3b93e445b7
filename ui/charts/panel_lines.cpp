#include "charts/panel_lines.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "charts/line_graph.h"
#include "charts/marker.h"
#include "charts/panel_items.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

/// A line with no more points than this shows each.
constexpr std::size_t kMostMarkers = 12;
constexpr std::size_t kMostWideLines = 8;

/// An SVG is not clipped, so what is off the scale is drawn at its edge.
double onScale(const QCustomPlot& plot, double y) {
    if (plot.yAxis->scaleType() == QCPAxis::stLogarithmic && y <= 0) return kNaN;
    return std::clamp(y, plot.yAxis->range().lower, plot.yAxis->range().upper);
}

QCPGraph* addGraph(QCustomPlot& plot, const figure::Points& points, const QPen& pen) {
    QVector<QCPGraphData> data;
    for (std::size_t index = 0; index < points.x.size(); ++index) {
        const bool isOffScale = plot.xAxis->scaleType() == QCPAxis::stLogarithmic && points.x[index] <= 0;
        if (!isOffScale) data << QCPGraphData(points.x[index], onScale(plot, points.y[index]));
    }
    auto* graph = new LineGraph(plot);
    graph->setName({});
    graph->setPen(pen);
    graph->data()->set(data, true);
    return graph;
}

void addBand(QCustomPlot& plot, const figure::Line& line, const Theme& theme) {
    const auto paint = [&plot, &line, color = withAlpha(theme.seriesColor(line.series.slot), theme.isDark() ? 70 : 55)](
                           QPainter& painter) {
        QPolygonF outline;
        for (const auto& [x, y] : line.points) {
            if (!plot.xAxis->range().contains(x) || std::isnan(onScale(plot, y.low))) continue;
            outline.prepend(pixelOf(plot, x, onScale(plot, y.low)));
            outline.append(pixelOf(plot, x, onScale(plot, y.high)));
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(color);
        painter.drawPolygon(outline);
    };
    addPainted(plot, paint);
}

/// Gives the places on a line at which the pixels from the left are `first`, and then every `gap` more.
QPolygonF placesAlong(const QPolygonF& line, double first, double gap) {
    QPolygonF places;
    double next = first;
    for (qsizetype index = 1; index < line.size(); ++index) {
        const QLineF segment(line[index - 1], line[index]);
        while (next <= segment.x2()) {
            if (next >= segment.x1()) places << segment.pointAt((next - segment.x1()) / segment.dx());
            next += gap;
        }
    }
    return places.isEmpty() ? QPolygonF(line.mid(0, 1)) : places;
}

/// Where lines may coincide, their markers take turns along them, so that each line is seen.
void addMarkers(QCustomPlot& plot, const figure::Panel& panel, const Theme& theme) {
    addPainted(plot, [&plot, &panel, theme](QPainter& painter) {
        const QRectF area = plot.axisRect()->rect();
        const auto count = static_cast<double>(panel.lines.size());
        const double gap = std::max(11.0, area.width() / (8 * count));
        for (double place = 0.5; const figure::Line& line : panel.lines) {
            QPolygonF places;
            for (const auto& [x, y] : line.points) {
                if (plot.xAxis->range().contains(x) && plot.yAxis->range().contains(y.value))
                    places << pixelOf(plot, x, y.value);
            }
            if (panel.linesMayCoincide && count > 1)
                places = placesAlong(places, area.left() + (gap * place++), gap * count);
            for (const QPointF& at : places) drawMarker(painter, at, line.series.slot, theme, 2.5);
        }
    });
}

void addLine(QCustomPlot& plot, const figure::Line& line, const QPen& pen, const Theme& theme) {
    const QColor ink = theme.seriesColor(line.series.slot);
    figure::Points points;
    for (const auto& [x, y] : line.points) {
        points.x.push_back(x);
        points.y.push_back(y.value);
        if (!line.hasBand && std::isfinite(y.low))
            addStroke(plot, {x, std::max(y.low, plot.yAxis->range().lower)}, {x, onScale(plot, y.high)}, QPen(ink, 1.2),
                      y.high > plot.yAxis->range().upper);
    }
    addGraph(plot, points, pen)->setName(qt(line.series.name));
    for (const figure::Line::Mark& mark : line.marks) {
        if (!plot.xAxis->range().contains(mark.x)) continue;
        auto* item = new QCPItemText(&plot);
        item->setClipToAxisRect(false);
        item->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
        item->position->setCoords(mark.x, 0);
        item->setPositionAlignment(Qt::AlignTop | Qt::AlignHCenter);
        item->setText("▼");
        item->setFont(theme.font);
        item->setColor(ink);
    }
}

void shadeWarmUp(QCustomPlot& plot, double end, const Theme& theme) {
    const QCPRange range = plot.xAxis->range();
    const auto paint = [&plot, last = std::clamp(end + 0.5, range.lower, range.upper),
                        color = withAlpha(theme.text, 18)](QPainter& painter) {
        QRectF shaded = plot.axisRect()->rect();
        shaded.setRight(plot.xAxis->coordToPixel(last));
        painter.fillRect(shaded, color);
    };
    addPainted(plot, paint, "background");
}

/// The values of a sweep make better ticks than round numbers, where they lie far enough apart.
void tickAtPoints(QCustomPlot& plot, const figure::Panel& panel, int plotWidth) {
    QMap<double, QString> places;
    for (const figure::Line& line : panel.lines) {
        for (const figure::Point& point : line.points) places[point.x] = qt(text::meanCount(point.x));
    }
    double closest = HUGE_VAL;
    const QList<double> keys = places.keys();
    for (qsizetype index = 1; index < keys.size(); ++index)
        closest = std::min(closest, std::log(keys[index] / keys[index - 1]));
    if (!(closest / std::log(plot.xAxis->range().upper / plot.xAxis->range().lower) * plotWidth > 38)) return;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->setTicks(places);
    plot.xAxis->setTicker(ticker);
}

}  // namespace

void addLines(QCustomPlot& plot, const figure::Panel& panel, int plotWidth, const Theme& theme) {
    for (const double end : panel.warmupEnds) shadeWarmUp(plot, end, theme);
    if (const QCPRange range = plot.xAxis->range(); std::isfinite(panel.reference))
        addStroke(plot, {range.lower, panel.reference}, {range.upper, panel.reference},
                  QPen(theme.muted, 0.8, Qt::DashLine));
    for (const figure::Line& line : panel.lines) {
        if (line.hasBand) addBand(plot, line, theme);
        if (line.faint.x.empty()) continue;
        addGraph(plot, line.faint, QPen(withAlpha(theme.seriesColor(line.series.slot), 90), theme.dashes ? 0.6 : 1))
            ->setAntialiased(theme.dashes || std::ssize(line.faint.x) < plotWidth);
    }
    // In a crowd, wide lines hide each other, and Qt draws them ten times as slowly.
    const double usual = theme.dashes || (panel.linesMayCoincide && hasMarkers(panel)) ? 1.3 : 2;
    for (const figure::Line& line : panel.lines)
        addLine(plot, line, theme.seriesPen(line.series.slot, panel.lines.size() > kMostWideLines ? 1 : usual), theme);
    if (hasMarkers(panel)) addMarkers(plot, panel, theme);
    if (hasMarkers(panel) && panel.x.isLogarithmic && panel.y.isLogarithmic) tickAtPoints(plot, panel, plotWidth);
}

bool hasMarkers(const figure::Panel& panel) {
    if (panel.linesMayCoincide && panel.lines.size() > 1) return panel.lines.size() <= kMostWideLines;
    return std::ranges::all_of(panel.lines,
                               [](const figure::Line& line) { return line.points.size() <= kMostMarkers; });
}

QString describeLinesAt(const figure::Panel& panel, double x) {
    QStringList lines;
    for (const figure::Line& line : panel.lines) {
        const auto nearest = std::ranges::min_element(
            line.points, {}, [x](const figure::Point& point) { return std::abs(point.x - x); });
        if (nearest == line.points.end()) continue;
        const stats::Estimate& y = nearest->y;
        QString text = qt(line.series.name) + ": " + number(y.value) +
                       (std::isfinite(y.low) ? " (" + number(y.low) + " to " + number(y.high) + ")" : "") + " at " +
                       qt(text::meanCount(nearest->x));
        if (const auto single = std::ranges::find(line.faint.x, nearest->x); single != line.faint.x.end())
            text += "; that iteration alone " + number(line.faint.y[single - line.faint.x.begin()]);
        for (const figure::Line::Mark& mark : line.marks) {
            if (std::abs(mark.x - x) < 1 + ((panel.x.high - panel.x.low) / 100)) text += "; " + oneLine(mark.text);
        }
        lines << text;
    }
    return qt(panel.y.label + " by " + panel.x.label) + "\n" + lines.join('\n');
}

}  // namespace gfnprof::ui
