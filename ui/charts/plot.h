#pragma once

#include <qcustomplot.h>

#include <optional>

#include "charts/theme.h"
#include "figure/panel.h"

namespace gfnprof::ui {

/// What all charts share: the theme, hover read-outs, wheel zoom, drag, and double-click to reset.
class Plot : public QCustomPlot {
public:
    explicit Plot(QWidget* parent = nullptr);

    /// Draws in this theme instead of the widget's palette.
    void fixTheme(const Theme& theme) { fixedTheme_ = theme; }
    /// Builds the chart anew from its data, and has it painted.
    void refresh();
    void resetView();
    /// The width of the widest label that the ticks of a vertical axis could have.
    static int widthOfTicks(const figure::Axis& axis, const QFont& font);

protected:
    /// Fills the emptied chart.
    virtual void build() = 0;
    /// The hover text at a point of the plane.
    virtual QString readOut(double x, double y) const = 0;
    /// Is called after the user has zoomed or dragged, or with false, has asked for the whole again.
    virtual void viewMoved(bool isZoomed);

    Theme theme() const { return fixedTheme_.value_or(Theme::of(palette(), font())); }
    /// Whether the user has moved the view, which `build` should then leave alone.
    bool isZoomed() const { return zoomed_; }
    /// Unless the user has moved it.
    void setView(const QCPRange& x, const QCPRange& y);
    /// Ticks for a linear or logarithmic axis, written in full and whatever the locale.
    static void setScale(QCPAxis* axis, bool logarithmic, bool wholeNumbers = false);
    /// Shows all graphs' values from zero on, with a margin.
    void fitValues();
    /// Text in the middle of a chart that has nothing to show.
    void showNote(const QString& note);

    /// The room of the data alone, which decides the number of ticks.
    virtual QSize plotSize() const { return size(); }

    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    void applyTheme();

    std::optional<Theme> fixedTheme_;
    bool zoomed_ = false;
};

}  // namespace gfnprof::ui
