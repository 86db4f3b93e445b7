#include "charts/line_graph.h"

#include <algorithm>
#include <cmath>

namespace gfnprof::ui {

void LineGraph::drawLinePlot(QCPPainter* painter, const QVector<QPointF>& lines) const {
    constexpr qsizetype kSegmentsAtOnce = 8;
    if (painter->modes().testFlag(QCPPainter::pmVectorized)) {
        QCPGraph::drawLinePlot(painter, lines);
        return;
    }
    QPen pen = painter->pen();
    double drawn = 0;
    for (qsizetype first = 0; first + 1 < lines.size(); first += kSegmentsAtOnce) {
        const QVector<QPointF> piece = lines.mid(first, kSegmentsAtOnce + 1);
        if (pen.style() != Qt::SolidLine) {
            pen.setDashOffset(drawn / pen.widthF());
            painter->setPen(pen);
            for (qsizetype index = 1; index < piece.size(); ++index)
                drawn += std::fmax(0, QLineF(piece[index - 1], piece[index]).length());
        }
        QCPGraph::drawLinePlot(painter, piece);
    }
}

}  // namespace gfnprof::ui
