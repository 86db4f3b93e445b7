#pragma once

#include <qcustomplot.h>

#include "charts/theme.h"
#include "figure/panel.h"

namespace gfnprof::ui {

/// Fills a plot whose axes are set. Each line is a graph with the name of its series. The panel must outlive them.
void addLines(QCustomPlot& plot, const figure::Panel& panel, int plotWidth, const Theme& theme);

/// Whether its lines carry the markers of their series.
bool hasMarkers(const figure::Panel& panel);

/// Gives each line's value nearest to `x`.
QString describeLinesAt(const figure::Panel& panel, double x);

}  // namespace gfnprof::ui
