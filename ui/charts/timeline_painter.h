#pragma once

// How a timeline is laid out and drawn. The cost of a frame follows its pixels, and not the trace's length.

#include <QPainter>

#include "charts/theme.h"
#include "models/loaded_trace.h"

namespace gfnprof::ui {

/// The times in view. They are counted from the trace's start, where a double still has nanoseconds.
struct TimeScale {
    std::int64_t originNs = 0;
    double leftNs = 0;
    double nsPerPixel = 1;

    double pixelOf(std::int64_t timeNs) const { return (static_cast<double>(timeNs - originNs) - leftNs) / nsPerPixel; }
    std::int64_t timeAt(double pixel) const { return originNs + std::llround(leftNs + (pixel * nsPerPixel)); }
};

void drawRuler(QPainter& painter, const QRect& area, const TimeScale& scale, const Theme& theme);

/// With `standsOut`, calls that are too short for a box are drawn dark and a little wider, so that one alone is seen.
void drawLane(QPainter& painter, const QRect& area, const TimeScale& scale, const LoadedTrace& loaded,
              const trace::Track& track, const LoadedTrace::Lane& lane, const Theme& theme, bool standsOut = false);

void drawArrow(QPainter& painter, QPointF from, QPointF to, const QColor& color);

/// The index of the span under a pixel.
std::optional<std::uint32_t> spanAt(int pixel, const TimeScale& scale, const trace::Track& track,
                                    const LoadedTrace::Lane& lane);

}  // namespace gfnprof::ui
