#pragma once

// What both kinds of panel are drawn with. The plot owns what these add.

#include <qcustomplot.h>

#include <functional>

namespace gfnprof::ui {

/// Adds a line between two points of the plane. One that `goesOn` beyond the scale ends in an arrow.
void addStroke(QCustomPlot& plot, QPointF from, QPointF to, const QPen& pen, bool goesOn = false);

/// Adds what `paint` draws, in pixels and without clipping.
void addPainted(QCustomPlot& plot, std::function<void(QPainter&)> paint, const QString& layer = "main");

inline QPointF pixelOf(const QCustomPlot& plot, double x, double y) {
    return {plot.xAxis->coordToPixel(x), plot.yAxis->coordToPixel(y)};
}

}  // namespace gfnprof::ui
