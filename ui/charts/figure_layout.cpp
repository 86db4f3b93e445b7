#include "charts/figure_layout.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "charts/legend.h"
#include "charts/panel_chart.h"
#include "charts/series_chart.h"
#include "charts/table_figure.h"

namespace gfnprof::ui {
namespace {

constexpr int kMargin = 4;
/// From this width on, panels stand side by side.
constexpr int kWide = 560;

void showRuns(SeriesChart& chart, const figure::Panel& panel, bool perTransition) {
    ShownRuns runs;
    for (const figure::RunLine& line : panel.runs) runs.push_back({line.run, qt(line.series.name), line.series.slot});
    chart.setRuns(std::move(runs));
    const Measure time = perTransition ? Measure::TimePerTransition : Measure::Time;
    chart.setMeasure(panel.showsLoss ? Measure::Loss : time, panel.logY);
    chart.xAxis->setLabel(qt(panel.xLabel));
    chart.yAxis->setLabel(qt(panel.yLabel));
}

}  // namespace

FigureLayout::FigureLayout(const figure::Figure& figure)
    : figure_(&figure), width_(static_cast<int>(figure.request.widthInches * kUnitsPerInch) - (2 * kMargin)) {
    const QFontMetrics metrics(Theme::paper().font);
    for (const figure::Panel& panel : figure.panels) {
        for (const figure::Bar& bar : panel.bars) {
            labelWidth_ = std::max(labelWidth_, metrics.horizontalAdvance(qt(bar.label)) + 2);
            textWidth_ = std::max(textWidth_, metrics.horizontalAdvance(qt(bar.text)));
        }
    }
    labelWidth_ = std::min({labelWidth_, (width_ - textWidth_) * 58 / 100, figure.panelsPerRow > 1 ? 170 : 280});
    const int rows = layOut(0);
    if (!figure.request.heightInches) return;

    const auto wanted = static_cast<int>(*figure.request.heightInches * kUnitsPerInch);
    // Bars need all their room, and lines can do with less.
    const bool hasOnlyLines =
        std::ranges::all_of(figure.panels, [](const figure::Panel& panel) { return panel.bars.empty(); });
    const int least = height_ - (hasOnlyLines ? 50 * rows : 0);
    if (wanted < least) {
        throw std::runtime_error("This figure needs a height of at least " +
                                 text::fixed((least + 0.6) / kUnitsPerInch, 2) + " inches at this width.");
    }
    if (rows > 0) layOut(static_cast<int>(std::floor(static_cast<double>(wanted - height_) / rows)));
}

QSizeF FigureLayout::inches() const {
    return {figure_->request.widthInches, figure_->request.heightInches.value_or(height_ / kUnitsPerInch)};
}

int FigureLayout::addText(const std::string& text, QPoint at, int width, bool isHeading, bool isMuted) {
    Theme theme = Theme::paper();
    theme.font.setBold(isHeading);
    const QString content = oneLine(text);
    const QFontMetrics metrics(theme.font);
    const QRect byWords = metrics.boundingRect({0, 0, width - 4, 0}, Qt::TextWordWrap, content);
    const int flags = byWords.width() <= width ? Qt::TextWordWrap : Qt::TextWrapAnywhere;
    const int height = metrics.boundingRect({0, 0, width - 4, 0}, flags, content).height();
    if (content.isEmpty()) return 0;
    items_.push_back({at, [=](QCPPainter& painter) {
                          painter.setFont(theme.font);
                          painter.setPen(isMuted ? theme.muted : theme.text);
                          painter.drawText(QRect(0, 0, width - 4, height), flags | Qt::TextDontClip, content);
                      }});
    return height + 3;
}

void FigureLayout::addLegend() {
    if (figure_->legend.size() < (figure_->legendIsOfBars ? 1U : 2U)) return;
    ShownRuns entries;
    for (const figure::Series& series : figure_->legend) entries.push_back({nullptr, qt(series.name), series.slot});
    const auto draw = [entries, width = width_, boxes = figure_->legendIsOfBars](QPainter* painter) {
        return drawLegend(painter, entries, Theme::paper(), width, std::numeric_limits<int>::max(), boxes);
    };
    items_.push_back({{kMargin, height_}, [draw](QCPPainter& painter) { draw(&painter); }});
    height_ += draw(nullptr) + kMargin;
}

void FigureLayout::addChart(const figure::Panel& panel, const QRect& area, int labelWidth) {
    const auto draw = [this, &panel, area, labelWidth](QCPPainter& painter) {
        const auto show = [&](Plot& chart) {
            chart.fixTheme(Theme::paper());
            chart.setPlottingHints(QCP::phNone);
            chart.setMinimumHeight(0);
            chart.resize(area.size());
            chart.refresh();
            chart.setBackground(QBrush());
            chart.toPainter(&painter, area.width(), area.height());
        };
        if (panel.runs.empty()) {
            PanelChart chart;
            chart.setLabelWidth(labelWidth);
            chart.setTextWidth(textWidth_);
            chart.setPanel(panel);
            show(chart);
        } else {
            SeriesChart chart;
            showRuns(chart, panel, figure_->request.perTransition);
            show(chart);
        }
    };
    items_.push_back({area.topLeft(), draw});
}

void FigureLayout::addRow(std::span<const figure::Panel> panels, int extra) {
    const figure::Panel& first = panels.front();
    const bool sharesLabels = figure_->panelsPerRow > 1;
    const int count = static_cast<int>(panels.size());
    const int shared = sharesLabels && !first.bars.empty() ? labelWidth_ : 0;
    const int each = (width_ - shared) / count;
    int titleHeight = 0;
    int height = 0;
    for (int index = 0; const figure::Panel& panel : panels) {
        titleHeight = std::max(titleHeight, addText(panel.title, {kMargin + (index++ * each), height_},
                                                    sharesLabels ? width_ : each, true));
        const int ofLabel = QFontMetrics(Theme::paper().font).horizontalAdvance(qt(panel.yLabel)) + 36;
        const int ofLines = std::max(ofLabel, figure_->panels.size() == 1 ? std::max(200, width_ * 2 / 5) : 150);
        height = std::max(
            height, panel.bars.empty() ? ofLines : PanelChart::heightOfBars(panel, Theme::paper().font, labelWidth_));
    }
    height_ += titleHeight;
    if (first.table) {
        const auto draw = [table = *first.table, width = width_](QPainter* painter) {
            return drawTable(painter, table, Theme::paper(), width);
        };
        items_.push_back({{kMargin, height_}, [draw](QCPPainter& painter) { draw(&painter); }});
        height_ += draw(nullptr) + kMargin;
        if (figure_->request.hasCaption)
            height_ += addText(first.table->caption, {kMargin, height_}, width_, false, true) + kMargin;
        return;
    }
    for (int left = kMargin; const figure::Panel& panel : panels) {
        const int width = each + (&panel == &first ? shared : 0);
        addChart(panel, {left, height_, width, height + extra}, &panel == &first ? labelWidth_ : 0);
        left += width;
    }
    height_ += height + extra + kMargin;
}

std::string FigureLayout::explanation() const {
    figure::Panel all;
    for (const figure::Panel& panel : figure_->panels) {
        all.runs.insert(all.runs.end(), panel.runs.begin(), panel.runs.end());
        all.showsLoss = all.showsLoss || panel.showsLoss;
    }
    if (all.runs.empty() || !figure_->request.hasCaption) return {};
    SeriesChart chart;
    showRuns(chart, all, false);
    return chart.explanation(false).toStdString();
}

int FigureLayout::layOut(int extra) {
    items_.clear();
    height_ = kMargin;
    height_ += addText(figure_->title, {kMargin, height_}, width_, true);
    addLegend();
    const std::span<const figure::Panel> panels = figure_->panels;
    const bool hasOnlyLines =
        std::ranges::all_of(panels, [](const figure::Panel& panel) { return panel.bars.empty() && !panel.table; });
    std::size_t across = width_ >= kWide ? figure_->panelsPerRow : 1;
    if (hasOnlyLines && width_ >= kWide) across = panels.size() > 4 ? 3 : 2;
    int rows = 0;
    for (std::size_t index = 0; index < panels.size(); index += across) {
        // A last row that is not full keeps the width of the others.
        const std::size_t count = std::min(across, panels.size() - index);
        const int whole = width_;
        if (index > 0) width_ = whole * static_cast<int>(count) / static_cast<int>(across);
        addRow(panels.subspan(index, count), extra);
        width_ = whole;
        if (!panels[index].table) ++rows;
    }
    height_ += addText(text::sentences({explanation(), figure_->caption}), {kMargin, height_}, width_, false, true) + 1;
    return rows;
}

void FigureLayout::paint(QCPPainter& painter) const {
    for (const Item& item : items_) {
        painter.save();
        painter.QPainter::setRenderHint(QPainter::Antialiasing);
        painter.translate(item.at);
        item.paint(painter);
        painter.restore();
    }
}

}  // namespace gfnprof::ui
