#pragma once

#include <QAbstractItemModel>
#include <QPainter>

#include "charts/theme.h"

namespace gfnprof::ui {

/// Draws a model's first rows with three rules, as booktabs does, or only measures them if `painter` is null. Returns
/// the height. The first column gets the room that is left; the last ones are dropped if that would be too little.
int drawTable(QPainter* painter, const QAbstractItemModel& table, const Theme& theme, int width, int maxRows);

/// The bar of a cell that has a `BarRole`.
void drawCellBar(QPainter& painter, const QRect& cell, const QModelIndex& index, const QColor& color);

}  // namespace gfnprof::ui
