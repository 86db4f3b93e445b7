#pragma once

#include <QWidget>

#include "charts/theme.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// Draws the runs' lines and labels in rows of the given width, or only measures them if `painter` is null. Returns the
/// height. Runs that do not fit in `maxRows` are counted instead.
int drawLegend(QPainter* painter, const ShownRuns& runs, const Theme& theme, int width, int maxRows,
               bool asBoxes = false);

/// A legend beside the charts, so that it never covers data.
class LegendBar : public QWidget {
public:
    using QWidget::QWidget;
    void setRuns(const ShownRuns& runs);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    int draw(QPainter* painter) const { return drawLegend(painter, runs_, Theme::of(palette(), font()), width(), 3); }

    ShownRuns runs_;
};

}  // namespace gfnprof::ui
