#pragma once

#include "charts/plot.h"
#include "figure/figure.h"

namespace gfnprof::ui {

/// A panel of bars or lines. A bar's label and text stand beside the plot, where they cannot meet anything.
class PanelChart : public Plot {
public:
    explicit PanelChart(QWidget* parent = nullptr);

    void setPanel(figure::Panel panel);
    /// The room at the left of the bars for their labels, which are wrapped to it. 0 leaves them out.
    void setLabelWidth(int width) { labelWidth_ = width; }
    /// The least room at the right, so that the panels of a figure line up.
    void setTextWidth(int width) { textWidth_ = width; }

    /// At which each bar has room for its label.
    static int heightOfBars(const figure::Panel& panel, const QFont& font, int labelWidth);

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    void buildBars();
    void buildLines();
    void addStroke(QPointF from, QPointF to, const QPen& pen, bool goesOn = false);

    figure::Panel panel_;
    std::optional<int> labelWidth_;
    int textWidth_ = 0;
};

}  // namespace gfnprof::ui
