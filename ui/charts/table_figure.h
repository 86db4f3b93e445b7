#pragma once

#include <QPainter>

#include "charts/theme.h"
#include "report/table.h"

namespace gfnprof::ui {

/// Draws a table with three rules, as booktabs does, or only measures it if `painter` is null. Returns the height. The
/// leading columns of text get the room that is left; the last columns are dropped if that would be too little.
int drawTable(QPainter* painter, const report::Table& table, const Theme& theme, int width);

/// `share` is from 0 to 1.
void drawCellBar(QPainter& painter, const QRect& cell, double share, const QColor& color);

}  // namespace gfnprof::ui
