#include "charts/marker.h"

#include <array>

namespace gfnprof::ui {

void drawMarker(QPainter& painter, QPointF at, int slot, const Theme& theme, double radius) {
    // After the circle come a diamond, a square and two triangles, of about the same area.
    static const std::array<QPolygonF, 5> shapes{QPolygonF(), QPolygonF({{0, -1.25}, {1.25, 0}, {0, 1.25}, {-1.25, 0}}),
                                                 QPolygonF({{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}}),
                                                 QPolygonF({{0, -1.3}, {1.25, 0.9}, {-1.25, 0.9}}),
                                                 QPolygonF({{0, 1.3}, {1.25, -0.9}, {-1.25, -0.9}})};
    const QPolygonF& shape = shapes.at(slot % shapes.size());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.seriesColor(slot));
    if (shape.isEmpty()) {
        painter.drawEllipse(at, radius, radius);
    } else {
        painter.drawPolygon(QTransform(radius, 0, 0, radius, at.x(), at.y()).map(shape));
    }
    painter.restore();
}

}  // namespace gfnprof::ui
