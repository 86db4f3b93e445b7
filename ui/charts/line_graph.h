#pragma once

#include <qcustomplot.h>

namespace gfnprof::ui {

/// A graph that reaches an image in short pieces. Qt fills the outline of a whole line at once, in a time that grows
/// with the square of the crossings in each row of pixels.
class LineGraph : public QCPGraph {
public:
    /// The plot owns it.
    explicit LineGraph(QCustomPlot& plot) : QCPGraph(plot.xAxis, plot.yAxis) { setAdaptiveSampling(false); }

protected:
    void drawLinePlot(QCPPainter* painter, const QVector<QPointF>& lines) const override;
};

}  // namespace gfnprof::ui
