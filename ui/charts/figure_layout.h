#pragma once

#include <QRect>
#include <functional>
#include <span>
#include <vector>

#include "figure/figure.h"

class QCPPainter;

namespace gfnprof::ui {

/// Where a figure's title, legend, panels and caption go, in units of which there are `kUnitsPerInch`.
class FigureLayout {
public:
    /// The figure must outlive it. Throws std::runtime_error if the height that is asked for is too small.
    explicit FigureLayout(const figure::Figure& figure);

    QSizeF inches() const;
    void paint(QCPPainter& painter) const;

private:
    struct Item {
        QPoint at;
        std::function<void(QCPPainter&)> paint;
    };

    /// Each chart is made `extra` taller. Returns the number of rows of charts.
    int layOut(int extra);
    int addText(const std::string& text, QPoint at, int width, bool isHeading, bool isMuted = false);
    void addLegend();
    void addRow(std::span<const figure::Panel> panels, int extra);
    void addChart(const figure::Panel& panel, const QRect& area, int labelWidth);
    std::string explanation() const;

    const figure::Figure* figure_;
    int width_;
    int height_ = 0;
    int labelWidth_ = 0;
    int textWidth_ = 0;
    std::vector<Item> items_;
};

}  // namespace gfnprof::ui
