#pragma once

#include <functional>

#include "charts/plot.h"

namespace gfnprof::ui {

/// What a panel has around its data. Panels that share an axis show its ticks once.
struct PanelFrame {
    QMargins margins;
    bool hasXTicks = true;
    bool hasXLabel = true;
    bool hasYTicks = true;  ///< For bars, these are their labels.
    bool hasYLabel = true;
    int labelWidth = 0;  ///< The labels of bars are wrapped to it.
    int textWidth = 0;   ///< Of each column of text at the right of the bars.
};

/// Draws a panel of lines or bars, for the window and for paper alike.
class PanelChart : public Plot {
public:
    explicit PanelChart(QWidget* parent = nullptr);

    /// These two take effect at the next `refresh`.
    void setPanel(figure::Panel panel, const PanelFrame& frame);
    void setZoom(const std::optional<QCPRange>& zoom) { zoom_ = zoom; }
    const figure::Panel& panel() const { return panel_; }

    /// Is told the horizontal range that the user has moved to, or nothing for the whole.
    std::function<void(const std::optional<QCPRange>&)> onZoom;

protected:
    void build() override;
    QString readOut(double x, double y) const override;
    void viewMoved(bool isZoomed) override;
    QSize plotSize() const override { return size().shrunkBy(frame_.margins); }

private:
    void paintXLabel(QPainter& painter) const;

    figure::Panel panel_;
    PanelFrame frame_;
    std::optional<QCPRange> zoom_;
};

}  // namespace gfnprof::ui
