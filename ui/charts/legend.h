#pragma once

#include <QPainter>

#include "charts/theme.h"
#include "figure/figure.h"

namespace gfnprof::ui {

/// Draws a figure's legend in rows of the given width, or only measures it if `painter` is null. Series that do not fit
/// in `maxRows` are counted instead. A single line or dot needs no legend, and has none.
QSize drawLegend(QPainter* painter, const figure::Figure& figure, const Theme& theme, int width, int maxRows);

}  // namespace gfnprof::ui
