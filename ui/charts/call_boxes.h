#pragma once

// What the timeline and the flame graph share.

#include <QPainter>
#include <string_view>

#include "charts/theme.h"

namespace gfnprof::ui {

int boxHeight(const QFont& font);

/// The colour of the calls that `hueOfCall` gives this number.
QColor callColor(int hue, const Theme& theme, float strength = 0.4F);

/// A call, in a colour that follows from its name, and with as much of that as fits.
void drawCallBox(QPainter& painter, const QRect& box, std::string_view name, const Theme& theme);

}  // namespace gfnprof::ui
