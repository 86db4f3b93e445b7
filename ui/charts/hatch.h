#pragma once

#include <QPainter>

#include "charts/theme.h"

namespace gfnprof::ui {

/// In the slot's colour and, for paper, its hatch. The hatch is plain lines, which every vector format keeps sharp.
void drawHatchedBox(QPainter& painter, const QRectF& box, int slot, const Theme& theme);

}  // namespace gfnprof::ui
