#include "charts/figure_layout.h"

#include <limits>
#include <stdexcept>

#include "base/text.h"
#include "charts/legend.h"
#include "charts/table_figure.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr int kMargin = 4;
constexpr int kGap = 3;
/// A caption is set a size smaller than the rest, as in a paper.
constexpr int kCaptionPixels = 10;

void requireHeight(const figure::Request& request, int least) {
    if (request.heightInches && static_cast<int>(*request.heightInches * kUnitsPerInch) < least) {
        throw std::runtime_error("This figure needs a height of at least " +
                                 text::fixed(std::ceil(100 * least / kUnitsPerInch + 0.01) / 100, 2) +
                                 " inches at this width.");
    }
}

/// Breaks a title between the options that it names, and not within one.
QString brokenAtParts(const std::string& title, const QFont& font, int width) {
    QStringList lines;
    for (const std::string& part : partsOfLabel(title)) {
        const QString longer = lines.isEmpty() ? "" : lines.back() + " · " + oneLine(part);
        if (!longer.isEmpty() && QFontMetrics(font).horizontalAdvance(longer) <= width) {
            lines.back() = longer;
        } else {
            lines << oneLine(part);
        }
    }
    return lines.join('\n');
}

void paintChart(QCPPainter& painter, const figure::Panel& panel, const PanelGrid::Cell& cell) {
    PanelChart chart;
    chart.fixTheme(Theme::paper());
    chart.setPlottingHints(QCP::phNone);
    chart.setPanel(panel, cell.frame);
    chart.resize(cell.chart.size());
    chart.refresh();
    chart.setBackground(QBrush());
    painter.save();
    painter.translate(cell.chart.topLeft());
    chart.toPainter(&painter, cell.chart.width(), cell.chart.height());
    painter.restore();
}

}  // namespace

FigureLayout::FigureLayout(const figure::Figure& figure)
    : figure_(&figure), width_(static_cast<int>(figure.request.widthInches * kUnitsPerInch) - (2 * kMargin)) {
    blocks_.push_back(textBlock(figure.title, Style::Title));
    const auto legend = [&figure, width = width_](QPainter* painter) {
        return drawLegend(painter, figure, Theme::paper(), width, std::numeric_limits<int>::max()).height();
    };
    if (const int height = legend(nullptr); height > 0)
        blocks_.push_back({height + kGap, [legend](QCPPainter& painter) { legend(&painter); }});
    const Block caption = textBlock(figure.request.hasCaption ? figure.caption : "", Style::Caption);
    if (figure.panels.front().table) {
        addTables();
        requireHeight(figure.request, height() + caption.height);
    } else {
        blocks_.push_back(gridBlock(height() + caption.height));
    }
    blocks_.push_back(caption);
}

int FigureLayout::height() const {
    int sum = kMargin + 1;
    for (const Block& block : blocks_) sum += block.height;
    return sum;
}

QSizeF FigureLayout::inches() const {
    return {figure_->request.widthInches, figure_->request.heightInches.value_or(height() / kUnitsPerInch)};
}

FigureLayout::Block FigureLayout::textBlock(const std::string& text, Style style) const {
    Theme theme = Theme::paper();
    theme.font.setBold(style == Style::Title);
    if (style == Style::Caption) theme.font.setPixelSize(kCaptionPixels);
    const QString content = style == Style::Title ? brokenAtParts(text, theme.font, width_ - 4) : oneLine(text);
    const int height = drawWrapped(nullptr, content, theme.font, {0, 0, width_ - 4, 0});
    return {height > 0 ? height + kGap : 0, [=, width = width_](QCPPainter& painter) {
                painter.setPen(style == Style::Title ? theme.text : theme.muted);
                drawWrapped(&painter, content, theme.font, {0, 0, width - 4, height});
            }};
}

void FigureLayout::addTables() {
    for (const figure::Panel& panel : figure_->panels) {
        if (!panel.table) continue;
        const auto draw = [table = &*panel.table, width = width_](QPainter* painter) {
            return drawTable(painter, *table, Theme::paper(), width);
        };
        blocks_.push_back(textBlock(panel.title, Style::Title));
        blocks_.push_back({draw(nullptr) + kGap, [draw](QCPPainter& painter) { draw(&painter); }});
        blocks_.push_back(textBlock(figure_->request.hasCaption ? panel.table->caption : "", Style::Caption));
    }
}

FigureLayout::Block FigureLayout::gridBlock(int heightOfRest) const {
    PanelGrid grid(*figure_, Theme::paper(), width_);
    requireHeight(figure_->request, heightOfRest + kGap + grid.leastHeight());
    if (const std::optional<double> inches = figure_->request.heightInches)
        grid.setHeight(static_cast<int>(*inches * kUnitsPerInch) - heightOfRest - kGap);
    return {grid.height() + kGap, [grid, figure = figure_](QCPPainter& painter) {
                grid.paint(painter);
                for (std::size_t index = 0; const PanelGrid::Cell& cell : grid.cells())
                    paintChart(painter, figure->panels[index++], cell);
            }};
}

void FigureLayout::paint(QCPPainter& painter) const {
    for (int top = kMargin; const Block& block : blocks_) {
        painter.save();
        painter.QPainter::setRenderHint(QPainter::Antialiasing);
        painter.translate(kMargin, top);
        block.paint(painter);
        painter.restore();
        top += block.height;
    }
}

}  // namespace gfnprof::ui
