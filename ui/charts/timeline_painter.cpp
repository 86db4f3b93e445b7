#include "charts/timeline_painter.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "charts/call_boxes.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

using LaneIterator = LoadedTrace::Lane::const_iterator;

/// The first span from `from` on that ends at `timeNs` or later. It looks nearby first.
LaneIterator firstUntil(const trace::Track& track, LaneIterator from, LaneIterator end, std::int64_t timeNs) {
    const auto isOver = [&](std::uint32_t index) { return track.spans[index].endNs() < timeNs; };
    std::ptrdiff_t stride = 1;
    for (; stride < end - from && isOver(from[stride]); stride *= 2) from += stride;
    return std::partition_point(from, from + std::min(stride, end - from), isOver);
}

}  // namespace

void drawRuler(QPainter& painter, const QRect& area, const TimeScale& scale, const Theme& theme) {
    const double rough = 130 * scale.nsPerPixel;
    double step = std::max(1.0, std::pow(10, std::floor(std::log10(rough))));
    if (rough > 2 * step) step *= rough > 5 * step ? 5 : 2;
    const int decimals = std::max(0, 6 - static_cast<int>(std::floor(std::log10(step))));
    painter.fillRect(area, theme.background);
    painter.fillRect(area.left(), area.bottom(), area.width(), 1, theme.grid);
    painter.setPen(theme.muted);
    const double first = std::max(0.0, std::ceil(scale.leftNs / step));
    for (int tick = 0; tick < area.width(); ++tick) {
        const double time = (first + tick) * step;
        const double pixel = (time - scale.leftNs) / scale.nsPerPixel;
        if (pixel > area.width()) break;
        const int x = qRound(pixel);
        painter.fillRect(x, area.top() + 3, 1, area.height() - 3, theme.muted);
        const QString label = oneLine(text::fixed(time / 1e6, decimals) + " ms");
        if (x + 4 + painter.fontMetrics().horizontalAdvance(label) <= area.width())
            painter.drawText(QRect(x + 4, area.top(), 200, area.height()), Qt::AlignVCenter, label);
    }
}

void drawLane(QPainter& painter, const QRect& area, const TimeScale& scale, const trace::Trace& trace,
              const trace::Track& track, const LoadedTrace::Lane& lane, const Theme& theme) {
    // Calls too short to tell apart join into one plain strip.
    int stripBegin = 0;
    int stripEnd = 0;
    const auto drawStrip = [&] {
        painter.fillRect(stripBegin, area.top(), stripEnd - stripBegin, area.height() - 1, withAlpha(theme.muted, 110));
    };
    const auto pixelOf = [&](std::int64_t timeNs) {
        return static_cast<int>(std::clamp(scale.pixelOf(timeNs), 0.0, static_cast<double>(area.width())));
    };
    int done = 0;
    for (auto next = lane.begin(); done < area.width(); ++next) {
        next = firstUntil(track, next, lane.end(), scale.timeAt(done));
        if (next == lane.end()) break;
        const trace::Span& span = track.spans[*next];
        const int left = std::max(done, pixelOf(span.startNs));
        done = std::max(left + 1, pixelOf(span.endNs()));
        if (done - left >= 3) {
            drawCallBox(painter, {left, area.top(), done - left, area.height()}, trace.texts[span.name], theme);
            continue;
        }
        if (left != stripEnd) {
            drawStrip();
            stripBegin = left;
        }
        stripEnd = done;
    }
    drawStrip();
}

const trace::Span* spanAt(int pixel, const TimeScale& scale, const trace::Track& track, const LoadedTrace::Lane& lane) {
    const auto found = firstUntil(track, lane.begin(), lane.end(), scale.timeAt(pixel));
    return found != lane.end() && track.spans[*found].startNs <= scale.timeAt(pixel + 1) ? &track.spans[*found]
                                                                                         : nullptr;
}

}  // namespace gfnprof::ui
