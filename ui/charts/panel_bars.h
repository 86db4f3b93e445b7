#pragma once

#include "charts/panel_chart.h"

namespace gfnprof::ui {

/// Fills a plot whose horizontal axis is set. A bar's label and text stand beside the data, where they cannot meet
/// anything. The panel must outlive what this adds.
void addBars(QCustomPlot& plot, const figure::Panel& panel, const PanelFrame& frame, const Theme& theme);

/// The series of the dots whose values stand in columns at the right.
std::vector<figure::Series> columnsOfDots(const figure::Panel& panel);
/// The height of each row at which all have room for their labels and dots.
int rowHeightOf(const figure::Panel& panel, const QFont& font, int labelWidth);

QString describeBarAt(const figure::Panel& panel, double y);

}  // namespace gfnprof::ui
