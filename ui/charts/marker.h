#pragma once

#include <QPainter>

#include "charts/theme.h"

namespace gfnprof::ui {

/// Draws a point in the slot's colour and shape.
void drawMarker(QPainter& painter, QPointF at, int slot, const Theme& theme, double radius = 3.4);

}  // namespace gfnprof::ui
