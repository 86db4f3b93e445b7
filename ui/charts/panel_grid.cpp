#include "charts/panel_grid.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "charts/panel_bars.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

using figure::Panel;

/// From this width on, the panels that belong together stand side by side.
constexpr int kWide = 560;
constexpr int kLeastPlotHeight = 44;
/// Half of a tick's label may stand beyond the end of its axis.
constexpr int kOverhang = 12;
constexpr int kMostLinesOfNotes = 3;

bool hasLines(const Panel& panel) {
    return panel.bars.empty();
}

/// If the titles come in equal runs with the same first part, such as the environment, gives their length. Otherwise 1.
int panelsPerFamily(const std::vector<Panel>& panels) {
    std::vector<std::string> families;
    families.reserve(panels.size());
    for (const Panel& panel : panels) families.push_back(partsOfLabel(panel.title).front());
    const auto size = static_cast<std::size_t>(std::ranges::count(families, families.front()));
    if (size == panels.size() || panels.size() % size != 0) return 1;
    for (std::size_t index = 1; index < families.size(); ++index) {
        if ((families[index] == families[index - 1]) == (index % size == 0)) return 1;
    }
    return static_cast<int>(size);
}

}  // namespace

int drawWrapped(QPainter* painter, const QString& text, const QFont& font, const QRect& room) {
    if (text.isEmpty()) return 0;
    const QFontMetrics metrics(font);
    const QRect line(0, 0, room.width(), 0);
    const bool hasLongWord = metrics.boundingRect(line, Qt::TextWordWrap, text).width() > room.width() + 4;
    const int flags = hasLongWord ? Qt::TextWrapAnywhere : Qt::TextWordWrap;
    if (painter != nullptr) {
        painter->setFont(font);
        painter->drawText(room, flags | Qt::TextDontClip, text);
    }
    return metrics.boundingRect(line, flags, text).height();
}

PanelGrid::PanelGrid(const figure::Figure& figure, Theme theme, int width)
    : figure_(&figure),
      theme_(std::move(theme)),
      titleFont_(theme_.font),
      lineHeight_(QFontMetrics(theme_.font).height()),
      width_(width),
      cells_(figure.panels.size()) {
    titleFont_.setBold(!theme_.dashes);
    const std::vector<Panel>& panels = figure.panels;
    const auto sharedLabel = [&](figure::Axis Panel::* axis) {
        const std::string& label = (panels.front().*axis).label;
        const bool isShared = std::ranges::all_of(
            panels, [&](const Panel& panel) { return hasLines(panel) && (panel.*axis).label == label; });
        return isShared && panels.size() > 1 ? qt(label) : QString();
    };
    sharedXLabel_ = sharedLabel(&Panel::x);
    sharedYLabel_ = sharedLabel(&Panel::y);
    placeCells();
    measureBars();
    for (std::size_t index = 0; index < cells_.size(); ++index) frameCell(index);
    layOutColumns();
    measureRows();
    int usual = sharedXLabel_.isEmpty() ? 0 : lineHeight_ + 2;
    for (const Row& row : rows_) usual += row.around() + row.plot;
    setHeight(usual);
}

void PanelGrid::placeCells() {
    const auto count = static_cast<int>(cells_.size());
    int rows = 0;
    if (figure_->panelsPerRow > 1) {
        columns_ = width_ >= kWide ? static_cast<int>(figure_->panelsPerRow) : 1;
    } else if (hasLines(figure_->panels.front())) {
        const int most = std::clamp(width_ / (theme_.dashes ? 165 : 235), 1, 4);
        const int family = panelsPerFamily(figure_->panels);
        // As few rows as the width allows, and then as few columns as those need.
        const int fewestRows = (count + most - 1) / most;
        columns_ = count == 4 && most > 2 ? 2 : (count + fewestRows - 1) / fewestRows;
        if (family > 1 && count / family <= most && family <= count / family) {
            columns_ = count / family;
            rows = family;
        } else if (family > 1 && family <= most) {
            columns_ = family;
        }
    } else if (!theme_.dashes) {
        columns_ = std::clamp(width_ / 320, 1, std::min(count, 3));
    }
    for (int index = 0; Cell& cell : cells_) {
        cell.row = rows > 0 ? index % rows : index / columns_;
        cell.column = rows > 0 ? index / rows : index % columns_;
        ++index;
    }
    rows_.resize(cells_.back().row + 1);
}

const Panel* PanelGrid::panelAt(int row, int column) const {
    const auto found =
        std::ranges::find_if(cells_, [&](const Cell& cell) { return cell.row == row && cell.column == column; });
    return found != cells_.end() ? &figure_->panels[found - cells_.begin()] : nullptr;
}

void PanelGrid::measureBars() {
    const QFontMetrics metrics(theme_.font);
    const auto widen = [&](int& width, const std::string& text, int gap) {
        if (!text.empty()) width = std::max(width, metrics.horizontalAdvance(qt(text)) + gap);
    };
    int textColumns = 1;
    for (const Panel& panel : figure_->panels) {
        textColumns = std::max(textColumns, static_cast<int>(columnsOfDots(panel).size()));
        for (const figure::Bar& bar : panel.bars) {
            widen(labelWidth_, bar.label, 2);
            widen(textWidth_, bar.text, 8);
            for (const figure::Bar::Dot& dot : bar.dots) widen(textWidth_, dot.text, 7);
        }
    }
    const bool sharesLabels = figure_->panelsPerRow > 1 && columns_ > 1;
    const int room = (sharesLabels ? width_ : width_ / columns_) - (textColumns * textWidth_);
    labelWidth_ = std::clamp(labelWidth_, 1, std::max(40, std::min(room * 58 / 100, sharesLabels ? 170 : 280)));
}

void PanelGrid::frameCell(std::size_t index) {
    const Panel& panel = figure_->panels[index];
    Cell& cell = cells_[index];
    PanelFrame& frame = cell.frame;
    const Panel* left = panelAt(cell.row, cell.column - 1);
    const Panel* below = panelAt(cell.row + 1, cell.column);
    frame.hasXTicks = !hasLines(panel) || below == nullptr || below->x != panel.x;
    frame.hasXLabel = frame.hasXTicks && sharedXLabel_.isEmpty() && !panel.x.label.empty();
    const int bottom = (frame.hasXTicks ? lineHeight_ + 6 : lineHeight_ / 2 + 1) +
                       (frame.hasXLabel ? lineHeight_ + 4 : 0) + (frame.hasXLabel && below != nullptr ? 4 : 0);
    if (hasLines(panel)) {
        frame.hasYTicks = left == nullptr || left->y != panel.y;
        frame.hasYLabel = frame.hasYTicks && sharedYLabel_.isEmpty();
        const int ticks = frame.hasYTicks ? Plot::widthOfTicks(panel.y, theme_.font) + 8 : 6;
        frame.margins = {ticks + (frame.hasYLabel ? lineHeight_ + 4 : 0), panel.title.empty() ? 7 : 5, kOverhang,
                         bottom};
        return;
    }
    const auto columns = std::max(1, static_cast<int>(columnsOfDots(panel).size()));
    frame.hasYTicks = figure_->panelsPerRow == 1 || left == nullptr;
    frame.labelWidth = labelWidth_;
    frame.textWidth = textWidth_;
    frame.margins = {frame.hasYTicks ? labelWidth_ + 6 : kOverhang, columnsOfDots(panel).empty() ? 2 : lineHeight_,
                     std::max(kOverhang, (columns * textWidth_) + (cell.column + 1 < columns_ ? 12 : 2)), bottom};
}

/// All plots are equally wide, and those of a column are aligned.
void PanelGrid::layOutColumns() {
    std::vector<QMargins> margins(columns_);
    for (const Cell& cell : cells_) margins[cell.column] = margins[cell.column] | cell.frame.margins;
    std::vector<int> lefts{sharedYLabel_.isEmpty() ? 0 : lineHeight_ + 2};
    int room = width_ - lefts.front();
    for (const QMargins& each : margins) room -= each.left() + each.right();
    for (const QMargins& each : margins)
        lefts.push_back(lefts.back() + each.left() + std::max(20, room / columns_) + each.right());
    for (std::size_t index = 0; Cell& cell : cells_) {
        const Panel& panel = figure_->panels[index++];
        cell.frame.margins.setLeft(margins[cell.column].left());
        cell.frame.margins.setRight(margins[cell.column].right());
        cell.chart = {lefts[cell.column], 0, lefts[cell.column + 1] - lefts[cell.column], 0};
        cell.title = cell.notes = cell.chart.adjusted(hasLines(panel) ? cell.frame.margins.left() : 0, 0, 0, 0);
        if (figure_->panelsPerRow > 1) cell.title.setRight(width_);
    }
}

void PanelGrid::measureRows() {
    for (std::size_t index = 0; const Cell& cell : cells_) {
        const Panel& panel = figure_->panels[index++];
        Row& row = rows_[cell.row];
        const int title = drawWrapped(nullptr, qt(panel.title), titleFont_, cell.title);
        row.title = std::max(row.title, title);
        row.top = std::max(row.top, cell.frame.margins.top());
        row.bottom = std::max(row.bottom, cell.frame.margins.bottom());
        row.notes = std::max(row.notes, drawNotes(nullptr, panel, cell.notes));
        row.hasBars = row.hasBars || !hasLines(panel);
        const int plotWidth = cell.chart.width() - cell.frame.margins.left() - cell.frame.margins.right();
        const int ofLines =
            cells_.size() == 1 ? std::max(140, plotWidth * 36 / 100) : std::clamp(plotWidth * 45 / 100, 56, 110);
        const int ofLabel =
            cell.frame.hasYLabel ? QFontMetrics(theme_.font).horizontalAdvance(qt(panel.y.label)) - 8 : 0;
        row.plot = std::max(row.plot, hasLines(panel) ? std::max(ofLines, ofLabel)
                                                      : static_cast<int>(panel.bars.size()) *
                                                            rowHeightOf(panel, theme_.font, labelWidth_));
    }
}

int PanelGrid::leastHeight() const {
    int least = sharedXLabel_.isEmpty() ? 0 : lineHeight_ + 2;
    for (const Row& row : rows_) least += row.around() + (row.hasBars ? row.plot : kLeastPlotHeight);
    return least;
}

int PanelGrid::greatestUsefulHeight() const {
    if (!std::ranges::all_of(rows_, &Row::hasBars)) return std::numeric_limits<int>::max();
    int greatest = 0;
    for (const Row& row : rows_) greatest += row.around() + (row.plot * 9 / 4);
    return greatest;
}

void PanelGrid::setHeight(int height) {
    height_ = std::max(height, leastHeight());
    // Each row grows in proportion to its usual height, and only those of lines shrink.
    int spare = height_ - (sharedXLabel_.isEmpty() ? 0 : lineHeight_ + 2);
    for (const Row& row : rows_) spare -= row.around() + row.plot;
    const auto gives = [&](const Row& row) { return spare >= 0 || !row.hasBars; };
    int giving = 0;
    for (const Row& row : rows_) giving += gives(row) ? row.plot : 0;
    for (int top = 0, place = 0; const Row& row : rows_) {
        const int plot = row.plot + (gives(row) ? qFloor(1.0 * spare * row.plot / giving) : 0);
        for (Cell& cell : cells_) {
            if (cell.row != place) continue;
            cell.frame.margins.setTop(row.top);
            cell.frame.margins.setBottom(row.bottom);
            cell.title = {cell.title.left(), top, cell.title.width(), row.title};
            cell.notes = {cell.notes.left(), top + row.title, cell.notes.width(), row.notes};
            cell.chart = {cell.chart.left(), top + row.title + row.notes, cell.chart.width(),
                          row.top + plot + row.bottom};
        }
        top += row.around() + plot;
        ++place;
    }
}

int PanelGrid::drawNotes(QPainter* painter, const Panel& panel, const QRect& room) const {
    const QFontMetrics metrics(theme_.font);
    QPoint at;
    for (const Panel::Note& note : panel.notes) {
        const QString text = withTone(oneLine(note.text), note.tone);
        const bool overflows = at.x() > 0 && at.x() + metrics.horizontalAdvance(text) > room.width();
        const bool isLastLine = at.y() == (kMostLinesOfNotes - 1) * lineHeight_;
        if (overflows && !isLastLine) at = {0, at.y() + lineHeight_};
        if (painter != nullptr) {
            painter->setFont(theme_.font);
            painter->setPen(note.tone == 0 ? theme_.muted : theme_.toneColor(note.tone));
            painter->drawText(room.topLeft() + at + QPoint(0, metrics.ascent()),
                              overflows && isLastLine ? "…" : metrics.elidedText(text, Qt::ElideLeft, room.width()));
        }
        if (overflows && isLastLine) break;
        at.rx() += metrics.horizontalAdvance(text) + 12;
    }
    return panel.notes.empty() ? 0 : at.y() + lineHeight_;
}

void PanelGrid::paint(QPainter& painter) const {
    QRect plots;
    for (std::size_t index = 0; const Cell& cell : cells_) {
        const Panel& panel = figure_->panels[index++];
        painter.setPen(theme_.text);
        drawWrapped(&painter, qt(panel.title), titleFont_, cell.title);
        drawNotes(&painter, panel, cell.notes);
        plots |= cell.chart - cell.frame.margins;
    }
    painter.setPen(theme_.text);
    painter.setFont(theme_.font);
    const int centred = Qt::AlignCenter | Qt::TextDontClip;
    painter.drawText(QRect(plots.left(), height_ - lineHeight_ - 1, plots.width(), lineHeight_), centred,
                     sharedXLabel_);
    painter.save();
    painter.rotate(-90);
    painter.drawText(QRect(-plots.bottom(), 0, plots.height(), lineHeight_), centred, sharedYLabel_);
    painter.restore();
}

}  // namespace gfnprof::ui
