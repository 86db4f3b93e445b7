#pragma once

// What the timeline and the flame graph share.

#include <QPainter>
#include <string_view>

#include "charts/theme.h"

namespace gfnprof::ui {

int boxHeight(const QFont& font);

/// A call, in a colour that follows from its name, and with as much of that as fits.
void drawCallBox(QPainter& painter, const QRect& box, std::string_view name, const Theme& theme);

}  // namespace gfnprof::ui
