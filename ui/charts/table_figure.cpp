#include "charts/table_figure.h"

#include <algorithm>
#include <vector>

#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

std::vector<int> columnWidths(const QAbstractItemModel& table, const QFontMetrics& metrics, int width, int rows) {
    std::vector<int> widths{width};
    for (int column = 1; column < table.columnCount(); ++column) {
        int needed = metrics.horizontalAdvance(table.headerData(column, Qt::Horizontal).toString());
        for (int row = 0; row < rows; ++row)
            needed = std::max(needed, metrics.horizontalAdvance(table.index(row, column).data().toString()));
        needed += 14;
        if (widths.front() - needed < std::min(230, width * 3 / 5)) break;
        widths.front() -= needed;
        widths.push_back(needed);
    }
    return widths;
}

}  // namespace

void drawCellBar(QPainter& painter, const QRect& cell, const QModelIndex& index, const QColor& color) {
    const double share = index.data(BarRole).toDouble();
    if (!(share > 0)) return;
    QRectF bar = cell.adjusted(3, 2, 0, -2);
    bar.setWidth(bar.width() * std::min(share, 1.0));
    painter.fillRect(bar, withAlpha(color, 80));
}

int drawTable(QPainter* painter, const QAbstractItemModel& table, const Theme& theme, int width, int maxRows) {
    const QFontMetrics metrics(theme.font);
    const int rows = std::min(maxRows, table.rowCount());
    const int rowHeight = metrics.height() + 3;
    const int top = rowHeight + 4;
    const int height = top + (rows * rowHeight) + 3;
    if (painter == nullptr) return height;

    painter->setFont(theme.font);
    for (const auto& [y, thickness] : {std::pair{0.5, 1.2}, std::pair{top - 2.0, 0.6}, std::pair{height - 0.5, 1.2}}) {
        painter->setPen(QPen(theme.text, thickness));
        painter->drawLine(QLineF(0, y, width, y));
    }
    int left = 0;
    int column = 0;
    for (const int columnWidth : columnWidths(table, metrics, width, rows)) {
        const int alignment =
            table.headerData(column, Qt::Horizontal, Qt::TextAlignmentRole).toInt() | Qt::TextSingleLine;
        painter->drawText(QRect(left, 1, columnWidth - 2, rowHeight), alignment,
                          table.headerData(column, Qt::Horizontal).toString());
        for (int row = 0; row < rows; ++row) {
            const QRect cell(left, top + (row * rowHeight), columnWidth - 2, rowHeight);
            const QModelIndex index = table.index(row, column);
            drawCellBar(*painter, cell, index, theme.seriesColor(0));
            painter->drawText(cell, alignment,
                              metrics.elidedText(index.data().toString(), Qt::ElideMiddle, cell.width()));
        }
        left += columnWidth;
        ++column;
    }
    return height;
}

}  // namespace gfnprof::ui
