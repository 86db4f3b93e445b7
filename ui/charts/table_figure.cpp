#include "charts/table_figure.h"

#include <algorithm>
#include <vector>

#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

std::vector<int> columnWidths(const report::Table& table, const QFontMetrics& metrics, int width) {
    const auto texts =
        static_cast<int>(std::ranges::find_if(table.columns, &report::Column::alignsRight) - table.columns.begin());
    std::vector<int> widths(texts);
    int left = width;
    for (const report::Column& column : std::span(table.columns).subspan(texts)) {
        int needed = metrics.horizontalAdvance(qt(column.title));
        for (const std::size_t row : table.rows)
            needed = std::max(needed, metrics.horizontalAdvance(qt(column.text(row))));
        needed += 14;
        if (left - needed < std::min(200 * texts, width * 3 / 5)) break;
        left -= needed;
        widths.push_back(needed);
    }
    std::fill_n(widths.begin(), texts, left / std::max(1, texts));
    return widths;
}

}  // namespace

void drawCellBar(QPainter& painter, const QRect& cell, double share, const QColor& color) {
    if (!(share > 0)) return;
    QRectF bar = cell.adjusted(3, 2, 0, -2);
    bar.setWidth(bar.width() * std::min(share, 1.0));
    painter.fillRect(bar, withAlpha(color, 80));
}

int drawTable(QPainter* painter, const report::Table& table, const Theme& theme, int width) {
    const QFontMetrics metrics(theme.font);
    const auto rows = static_cast<int>(table.rows.size());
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
    for (auto column = table.columns.begin(); const int columnWidth : columnWidths(table, metrics, width)) {
        const int alignment = static_cast<int>((column->alignsRight() ? Qt::AlignRight : Qt::AlignLeft) |
                                               Qt::AlignVCenter | Qt::TextSingleLine);
        // Text after numbers needs a gap before it.
        const int indent = column->alignsRight() || left == 0 ? 0 : 8;
        QRect cell(left + indent, 1, columnWidth - 2 - indent, rowHeight);
        painter->drawText(cell, alignment, qt(column->title));
        cell.moveTop(top);
        for (const std::size_t row : table.rows) {
            if (column->isShare) drawCellBar(*painter, cell, column->value(row) / 100, theme.seriesColor(0));
            painter->drawText(cell, alignment,
                              metrics.elidedText(oneLine(column->text(row)), Qt::ElideMiddle, cell.width()));
            cell.translate(0, rowHeight);
        }
        left += columnWidth;
        ++column;
    }
    return height;
}

}  // namespace gfnprof::ui
