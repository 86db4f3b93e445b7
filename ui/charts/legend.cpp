#include "charts/legend.h"

#include <algorithm>
#include <utility>

#include "charts/hatch.h"
#include "charts/marker.h"
#include "charts/panel_lines.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

using Kind = figure::Figure::Legend;

void drawSample(QPainter& painter, const figure::Figure& figure, const QRectF& room, int slot, const Theme& theme) {
    const Kind kind = figure.legendKind;
    const double middle = room.center().y();
    if (kind == Kind::Boxes) drawHatchedBox(painter, {room.left() + 0.5, middle - 5, room.width(), 10}, slot, theme);
    if (kind == Kind::Dots) drawMarker(painter, room.center(), slot, theme);
    if (kind != Kind::Lines) return;
    const bool isMarked = std::ranges::any_of(figure.panels, hasMarkers);
    painter.setPen(theme.seriesPen(slot, isMarked ? 1.4 : 2));
    painter.drawLine(QLineF(room.left(), middle, room.right(), middle));
    if (isMarked) drawMarker(painter, room.center(), slot, theme, 3);
}

}  // namespace

QSize drawLegend(QPainter* painter, const figure::Figure& figure, const Theme& theme, int width, int maxRows) {
    const std::vector<figure::Series>& all = figure.legend;
    if (all.size() < (figure.legendKind == Kind::Lines ? 2U : 1U)) return {0, 0};
    constexpr std::array kSampleWidths{24, 14, 10};
    const int sample = kSampleWidths.at(static_cast<std::size_t>(figure.legendKind));
    const int indent = sample + 5;
    constexpr int gap = 14;
    const QFontMetrics metrics(theme.font);
    const int countWidth = metrics.horizontalAdvance("and 000 more");
    if (painter != nullptr) painter->setFont(theme.font);
    QPoint at;
    int right = 0;
    int rowHeight = 0;
    int row = 1;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const QString name = qt(all[index].name);
        const QSize size = metrics.boundingRect({0, 0, width - indent, 0}, Qt::TextWordWrap, name).size() + QSize(2, 0);
        const int reserved = row == maxRows && index + 1 < all.size() ? gap + countWidth : 0;
        const bool overflows = at.x() > 0 && at.x() + indent + size.width() + reserved > width;
        if (overflows && row == maxRows) {
            if (painter != nullptr)
                painter->drawText(QRect(at, QSize(countWidth, metrics.height())),
                                  QString("and %1 more").arg(all.size() - index));
            right = width;
            break;
        }
        if (overflows) {
            at = {0, at.y() + std::exchange(rowHeight, 0) + 2};
            ++row;
        }
        if (painter != nullptr) {
            drawSample(*painter, figure, QRect(at, QSize(sample, metrics.height())), all[index].slot, theme);
            painter->setPen(theme.text);
            painter->drawText(QRect(at + QPoint(indent, 0), size), Qt::TextWordWrap | Qt::TextDontClip, name);
        }
        rowHeight = std::max(rowHeight, size.height());
        at.rx() += indent + size.width() + gap;
        right = std::max(right, at.x());
    }
    return {right, at.y() + rowHeight};
}

}  // namespace gfnprof::ui
