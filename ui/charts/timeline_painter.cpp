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

void drawLane(QPainter& painter, const QRect& area, const TimeScale& scale, const LoadedTrace& loaded,
              const trace::Track& track, const LoadedTrace::Lane& lane, const Theme& theme, bool standsOut) {
    // A call that is too short for a box colours its pixels in one row, which is then stretched.
    QImage strip(area.width(), 1, QImage::Format_ARGB32_Premultiplied);
    strip.fill(Qt::transparent);
    std::array<QRgb, kCallHues> colors{};
    for (int hue = 0; hue < kCallHues; ++hue)
        colors.at(hue) = (standsOut ? theme.text : callColor(hue, theme, 0.6F)).rgb();
    const auto pixelOf = [&](std::int64_t timeNs) {
        return static_cast<int>(std::clamp(scale.pixelOf(timeNs), 0.0, static_cast<double>(area.width())));
    };
    auto* pixels = reinterpret_cast<QRgb*>(strip.bits());
    int done = 0;
    for (auto next = lane.begin(); done < area.width(); ++next) {
        next = firstUntil(track, next, lane.end(), scale.timeAt(done));
        if (next == lane.end()) break;
        const trace::Span& span = track.spans[*next];
        const int left = std::max(done, pixelOf(span.startNs));
        if (left >= area.width()) break;
        done = std::max(left + 1, pixelOf(span.endNs()));
        if (done - left >= 3) {
            drawCallBox(painter, {left, area.top(), done - left, area.height()}, loaded.trace.texts[span.name], theme);
        } else {
            std::fill(pixels + left, pixels + std::min(area.width(), standsOut ? left + 2 : done),
                      colors.at(loaded.hues[span.name]));
        }
    }
    painter.drawImage(area.adjusted(0, 0, 0, -1), strip);
}

void drawArrow(QPainter& painter, QPointF from, QPointF to, const QColor& color) {
    // One end can lie millions of pixels outside the view.
    const double width = painter.window().width();
    if (std::max(from.x(), to.x()) < 0 || std::min(from.x(), to.x()) > width) return;
    const QLineF whole(from, to);
    const auto inView = [&](QPointF end) {
        const double x = std::clamp(end.x(), -20.0, width + 20);
        return x == end.x() ? end : whole.pointAt((x - whole.x1()) / whole.dx());
    };
    QLineF back(inView(to), inView(from));
    painter.setPen(QPen(color, 1.2));
    painter.setBrush(color);
    painter.drawLine(back);
    back.setLength(6);
    const QPointF aside(back.dy() / 2.5, -back.dx() / 2.5);
    painter.drawPolygon(QPolygonF({back.p1(), back.p2() + aside, back.p2() - aside}));
}

std::optional<std::uint32_t> spanAt(int pixel, const TimeScale& scale, const trace::Track& track,
                                    const LoadedTrace::Lane& lane) {
    const auto found = firstUntil(track, lane.begin(), lane.end(), scale.timeAt(pixel));
    if (found == lane.end() || track.spans[*found].startNs > scale.timeAt(pixel + 1)) return std::nullopt;
    return *found;
}

}  // namespace gfnprof::ui
