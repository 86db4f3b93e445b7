#include "charts/legend.h"

#include <QPainter>
#include <utility>

#include <algorithm>
#include "charts/hatch.h"

namespace gfnprof::ui {

int drawLegend(QPainter* painter, const ShownRuns& runs, const Theme& theme, int width, int maxRows, bool asBoxes) {
    constexpr int sample = 26;
    constexpr int indent = sample + 6;
    constexpr int gap = 18;
    const QFontMetrics metrics(theme.font);
    const int countWidth = metrics.horizontalAdvance("and 000 more");
    QPoint at;
    int rowHeight = 0;
    int row = 1;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const QSize size =
            metrics.boundingRect({0, 0, width - indent, 0}, Qt::TextWordWrap, runs[index].label).size() + QSize(2, 0);
        const int reserved = row == maxRows && index + 1 < runs.size() ? gap + countWidth : 0;
        const bool overflows = at.x() > 0 && at.x() + indent + size.width() + reserved > width;
        if (overflows && row == maxRows) {
            if (painter != nullptr)
                painter->drawText(QRect(at, QSize(countWidth, metrics.height())),
                                  QString("and %1 more").arg(runs.size() - index));
            break;
        }
        if (overflows) {
            at = {0, at.y() + std::exchange(rowHeight, 0) + 2};
            ++row;
        }
        if (painter != nullptr) {
            const double middle = at.y() + (metrics.height() / 2.0);
            painter->setPen(theme.seriesPen(runs[index].slot, 2));
            if (asBoxes) {
                drawHatchedBox(*painter, {at.x() + 0.5, middle - 5, sample, 10}, runs[index].slot, theme);
            } else {
                painter->drawLine(QLineF(at.x(), middle, at.x() + sample, middle));
            }
            painter->setPen(theme.text);
            painter->setFont(theme.font);
            painter->drawText(QRect(at + QPoint(indent, 0), size), Qt::TextWordWrap | Qt::TextDontClip,
                              runs[index].label);
        }
        rowHeight = std::max(rowHeight, size.height());
        at.rx() += indent + size.width() + gap;
    }
    return at.y() + rowHeight;
}

void LegendBar::setRuns(const ShownRuns& runs) {
    runs_ = newestRepeats(runs);
    std::vector<const Run*> cases(runs_.size());
    std::ranges::transform(runs_, cases.begin(), &ShownRun::run);
    for (std::size_t index = 0; const ShownRun& alone : showInOrder(cases)) runs_[index++].label = alone.label;
    setFixedHeight(draw(nullptr));
    update();
}

void LegendBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    draw(&painter);
}

void LegendBar::resizeEvent(QResizeEvent* /*event*/) {
    setFixedHeight(draw(nullptr));
}

}  // namespace gfnprof::ui
