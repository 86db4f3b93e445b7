#pragma once

#include <QPoint>
#include <functional>
#include <vector>

#include "charts/panel_grid.h"

namespace gfnprof::ui {

/// Where a figure's title, legend, panels and caption go, in units of which there are `kUnitsPerInch`.
class FigureLayout {
public:
    /// The figure must outlive it. Throws std::runtime_error if the height that is asked for is too small.
    explicit FigureLayout(const figure::Figure& figure);

    QSizeF inches() const;
    void paint(QCPPainter& painter) const;

private:
    /// These stand one below the other.
    struct Block {
        int height = 0;
        std::function<void(QCPPainter&)> paint;
    };
    enum class Style : std::uint8_t { Title, Caption };

    Block textBlock(const std::string& text, Style style) const;
    void addTables();
    Block gridBlock(int heightOfRest) const;
    int height() const;

    const figure::Figure* figure_;
    int width_;
    std::vector<Block> blocks_;
};

}  // namespace gfnprof::ui
