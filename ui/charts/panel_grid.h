#pragma once

#include "charts/panel_chart.h"
#include "figure/figure.h"

namespace gfnprof::ui {

/// Arranges the charts of a figure in rows and columns, and draws what stands between them: their titles, their notes
/// and the labels of the axes that they share. The window and the exports both lay their panels out here.
class PanelGrid {
public:
    struct Cell {
        int row = 0;
        int column = 0;
        QRect chart;
        PanelFrame frame;
        QRect title;
        QRect notes;
    };

    /// The figure must have panels, none of them a table, and must outlive this. It begins at its usual height.
    PanelGrid(const figure::Figure& figure, Theme theme, int width);

    int height() const { return height_; }
    /// Bars need all their room, and lines can do with less.
    int leastHeight() const;
    /// Beyond this, the bars would stand far apart. Lines can use any height.
    int greatestUsefulHeight() const;
    void setHeight(int height);

    /// Has one for each panel.
    const std::vector<Cell>& cells() const { return cells_; }
    void paint(QPainter& painter) const;

private:
    struct Row {
        int title = 0;
        int top = 0;
        int plot = 0;  ///< The usual height of its data.
        int bottom = 0;
        int notes = 0;
        bool hasBars = false;

        int around() const { return title + top + bottom + notes; }
    };

    void placeCells();
    void measureBars();
    void frameCell(std::size_t index);
    void layOutColumns();
    void measureRows();
    /// Gives nothing for a place without a panel.
    const figure::Panel* panelAt(int row, int column) const;
    /// Returns their height. It only measures them if `painter` is null.
    int drawNotes(QPainter* painter, const figure::Panel& panel, const QRect& room) const;

    const figure::Figure* figure_;
    Theme theme_;
    QFont titleFont_;
    int lineHeight_;
    int width_;
    int height_ = 0;
    int columns_ = 1;
    int labelWidth_ = 0;
    int textWidth_ = 0;
    /// Are empty unless there are several panels, all of lines, that have the label in common.
    QString sharedXLabel_;
    QString sharedYLabel_;
    std::vector<Cell> cells_;
    std::vector<Row> rows_;
};

/// Draws wrapped text, or only measures it if `painter` is null. Returns its height.
int drawWrapped(QPainter* painter, const QString& text, const QFont& font, const QRect& room);

}  // namespace gfnprof::ui
