#include "charts/panel_bars.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "charts/hatch.h"
#include "charts/marker.h"
#include "charts/panel_items.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

/// Broken at spaces, and within a word only if that alone is too wide.
QString wrapped(const std::string& text, const QFont& font, int width) {
    QTextLayout layout(qt(text).simplified(), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    QStringList lines;
    layout.beginLayout();
    for (QTextLine line; (line = layout.createLine()).isValid();) {
        line.setLineWidth(width);
        lines << layout.text().mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines.join('\n');
}

std::vector<figure::Series> seriesOfDots(const figure::Panel& panel) {
    std::vector<figure::Series> all;
    for (const figure::Bar& bar : panel.bars) {
        for (const figure::Bar::Dot& dot : bar.dots) {
            if (std::ranges::count(all, dot.series.slot, &figure::Series::slot) == 0) all.push_back(dot.series);
        }
    }
    return all;
}

/// Paints the rows of a panel, in pixels.
class BarPainter {
public:
    BarPainter(const QCustomPlot& plot, const figure::Panel& panel, const PanelFrame& frame, const Theme& theme,
               QPainter& painter)
        : plot_(&plot),
          panel_(&panel),
          frame_(&frame),
          theme_(&theme),
          painter_(&painter),
          area_(plot.axisRect()->rect()),
          rowHeight_(area_.height() / static_cast<double>(panel.bars.size())),
          columns_(columnsOfDots(panel)),
          series_(seriesOfDots(panel)) {}

    void paint() const {
        painter_->setFont(theme_->font);
        for (std::size_t column = 0; column < columns_.size(); ++column) paintHeading(column);
        for (double middle = area_.top() + (rowHeight_ / 2); const figure::Bar& bar : panel_->bars) {
            paintRow(bar, middle);
            middle += rowHeight_;
        }
    }

private:
    /// What is off the scale is at its edge.
    double pixelAt(double x) const {
        return plot_->xAxis->coordToPixel(std::clamp(x, plot_->xAxis->range().lower, plot_->xAxis->range().upper));
    }
    QRectF textCell(std::size_t column, double middle) const {
        return {area_.right() + (static_cast<double>(column) * frame_->textWidth), middle - (rowHeight_ / 2),
                1.0 * frame_->textWidth, rowHeight_};
    }
    void paintText(const QRectF& cell, const QString& text) const {
        painter_->setPen(theme_->text);
        painter_->drawText(cell, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, text);
    }

    /// A column of values has the name of its series above it, or its marker if that is too long.
    void paintHeading(std::size_t column) const {
        const QRectF cell = textCell(column, area_.top() - (painter_->fontMetrics().height() / 2.0));
        const QString name = qt(columns_[column].name);
        if (painter_->fontMetrics().horizontalAdvance(name) + 4 > cell.width()) {
            drawMarker(*painter_, {cell.right() - 14, cell.center().y()}, columns_[column].slot, *theme_);
        } else {
            paintText(cell, name);
        }
    }

    /// An end that runs off the scale has an arrow in place of its cap.
    void paintWhisker(double low, double high, double middle, double cap, const QColor& ink) const {
        if (!std::isfinite(low) || std::isnan(high)) return;
        painter_->setPen(QPen(ink, 1));
        painter_->drawLine(QLineF(pixelAt(low), middle, pixelAt(high), middle));
        for (const auto& [end, inwards] : {std::pair{low, 4.0}, {high, -4.0}}) {
            const double back = plot_->xAxis->range().contains(end) ? 0 : inwards;
            for (const double side : {-cap, cap})
                painter_->drawLine(QLineF(pixelAt(end), middle, pixelAt(end) + back, middle + side));
        }
    }

    void paintDot(const figure::Bar::Dot& dot, double middle) const {
        const auto place = std::ranges::find(series_, dot.series.slot, &figure::Series::slot) - series_.begin();
        const auto count = static_cast<double>(series_.size());
        // Each series has its own height in the row, so that close values do not hide each other.
        const double y =
            middle + ((static_cast<double>(place) - ((count - 1) / 2)) * std::min(5.0, (rowHeight_ - 10) / count));
        paintWhisker(dot.value.low, dot.value.high, y, 2.5, theme_->seriesColor(dot.series.slot));
        if (std::isfinite(dot.value.value))
            drawMarker(*painter_, {pixelAt(dot.value.value), y}, dot.series.slot, *theme_, 3);
        if (!columns_.empty()) paintText(textCell(place, middle), qt(dot.text));
    }

    void paintRow(const figure::Bar& bar, double middle) const {
        const double half = std::min(0.36 * rowHeight_, 10.0);
        const double top = middle - (rowHeight_ / 2);
        if (!bar.dots.empty() && &bar != &panel_->bars.front()) {
            painter_->setPen(bar.standsApart ? QPen(theme_->muted, 0.7) : QPen(theme_->grid, 0.7));
            painter_->drawLine(QLineF(area_.left(), top, textCell(columns_.size(), 0).left(), top));
        }
        for (const figure::Bar::Part& part : bar.parts) {
            const QRectF box(QPointF(pixelAt(part.from), middle - half), QPointF(pixelAt(part.to), middle + half));
            if (std::isfinite(part.to)) drawHatchedBox(*painter_, box.normalized(), part.series.slot, *theme_);
        }
        paintWhisker(bar.low, bar.high, middle, half / 2, theme_->text);
        painter_->setPen(QPen(theme_->text, 1.5));
        if (std::isfinite(bar.mark))
            painter_->drawLine(QLineF(pixelAt(bar.mark), middle - half, pixelAt(bar.mark), middle + half));
        for (const figure::Bar::Dot& dot : bar.dots) paintDot(dot, middle);
        paintText(textCell(0, middle), qt(bar.text));
        if (frame_->hasYTicks)
            paintText({0, top, area_.left() - 5, rowHeight_}, wrapped(bar.label, theme_->font, frame_->labelWidth));
    }

    const QCustomPlot* plot_;
    const figure::Panel* panel_;
    const PanelFrame* frame_;
    const Theme* theme_;
    QPainter* painter_;
    QRectF area_;
    double rowHeight_;
    std::vector<figure::Series> columns_;
    std::vector<figure::Series> series_;
};

}  // namespace

void addBars(QCustomPlot& plot, const figure::Panel& panel, const PanelFrame& frame, const Theme& theme) {
    const auto rows = static_cast<double>(panel.bars.size());
    plot.yAxis->setRange(-0.5, rows - 0.5);
    if (std::isfinite(panel.reference))
        addStroke(plot, {panel.reference, -0.5}, {panel.reference, rows - 0.5}, QPen(theme.muted, 0.8, Qt::DashLine));
    addPainted(plot, [&plot, &panel, frame, theme](QPainter& painter) {
        BarPainter(plot, panel, frame, theme, painter).paint();
    });
}

std::vector<figure::Series> columnsOfDots(const figure::Panel& panel) {
    const bool hasValues =
        !panel.bars.empty() && !panel.bars.front().dots.empty() && !panel.bars.front().dots.front().text.empty();
    return hasValues ? seriesOfDots(panel) : std::vector<figure::Series>();
}

int rowHeightOf(const figure::Panel& panel, const QFont& font, int labelWidth) {
    qsizetype lines = 1;
    for (const figure::Bar& bar : panel.bars)
        lines = std::max(lines, wrapped(bar.label, font, labelWidth).count('\n') + 1);
    const int ofText = (static_cast<int>(lines) * QFontMetrics(font).height()) + (panel.bars.size() > 2 ? 2 : 7);
    return std::max(ofText, std::min(60, 10 + (3 * static_cast<int>(seriesOfDots(panel).size()))));
}

QString describeBarAt(const figure::Panel& panel, double y) {
    const auto row = std::llround(y);
    if (row < 0 || row >= std::ssize(panel.bars)) return {};
    const figure::Bar& bar = panel.bars[row];
    const auto range = [](double low, double high) {
        return std::isfinite(low) ? " (" + number(low) + " to " + number(high) + ")" : "";
    };
    QStringList lines{qt(bar.label + ": " + bar.text) + range(bar.low, bar.high)};
    for (const figure::Bar::Dot& dot : bar.dots)
        lines << qt(dot.series.name + " " + text::ratio(dot.value.value)) + range(dot.value.low, dot.value.high);
    for (const figure::Bar::Part& part : bar.parts) {
        if (bar.parts.size() > 1)
            lines << qt(part.series.name) + ": " + number(part.to - part.from) + " " + qt(panel.x.label);
    }
    return lines.join('\n');
}

}  // namespace gfnprof::ui
