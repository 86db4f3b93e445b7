#include "charts/hatch.h"

#include <algorithm>

#include "figure/panel.h"

namespace gfnprof::ui {

void drawHatchedBox(QPainter& painter, const QRectF& box, int slot, const Theme& theme) {
    constexpr double gap = 5;
    const QColor ink = theme.seriesColor(slot);
    // Rising, falling, both, upright, level, and both of those. Seven against eight colours gives 56 different boxes.
    const int pattern = theme.dashes ? slot % figure::kFirstPartSlot % 7 : 0;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ink, 0.8, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.setBrush(blend(theme.background, ink, pattern != 0 ? 0.25F : 0.55F));
    painter.drawRect(box);
    const double height = box.height();
    for (int index = 1; pattern != 0 && index * gap < box.width() + height; ++index) {
        const double reach = index * gap;
        const double from = std::max(0.0, reach - height);
        const double to = std::min(box.width(), reach);
        if (pattern == 1 || pattern == 3)
            painter.drawLine(box.topLeft() + QPointF(from, reach - from), box.topLeft() + QPointF(to, reach - to));
        if (pattern == 2 || pattern == 3)
            painter.drawLine(box.bottomLeft() + QPointF(from, from - reach),
                             box.bottomLeft() + QPointF(to, to - reach));
        if ((pattern == 4 || pattern == 6) && reach < box.width())
            painter.drawLine(box.topLeft() + QPointF(reach, 0), box.bottomLeft() + QPointF(reach, 0));
        if (pattern >= 5 && index < 3)
            painter.drawLine(box.topLeft() + QPointF(0, index * height / 3),
                             box.topRight() + QPointF(0, index * height / 3));
    }
    painter.restore();
}

}  // namespace gfnprof::ui
