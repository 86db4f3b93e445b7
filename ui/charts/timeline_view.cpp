#include "charts/timeline_view.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "charts/call_boxes.h"
#include "models/shown_run.h"
#include "report/call_details.h"

namespace gfnprof::ui {
namespace {

/// More arrows than these would hide the calls.
constexpr std::size_t kMostArrowsInView = 40;
constexpr std::size_t kMostArrowsOfCall = 200;

}  // namespace

TimelineView::TimelineView(QWidget* parent) : QAbstractScrollArea(parent) {
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::WheelFocus);
    setAccessibleName("Timeline");
    setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void TimelineView::setTrace(std::shared_ptr<const LoadedTrace> loaded) {
    loaded_ = std::move(loaded);
    selection_ = {};
    matches_.reset();
    pickCall({});
    folded_.clear();
    for (std::size_t index = 0; loaded_ && index < loaded_->trace.tracks.size(); ++index)
        folded_.push_back(loaded_->trace.tracks[index].type == trace::Track::Type::Frames);
    fitted_ = true;
    verticalScrollBar()->setValue(0);
    layOut();
}

void TimelineView::setSelection(trace::Range range) {
    selection_ = range;
    viewport()->update();
}

void TimelineView::setMatches(std::shared_ptr<const CallSearch> matches) {
    matches_ = std::move(matches);
    viewport()->update();
}

void TimelineView::pickCall(trace::SpanRef call) {
    picked_ = call;
    outlined_.reset();
    pickedKernels_ = call ? report::kernelsOf(loaded_->trace, call) : std::vector<trace::SpanRef>();
    viewport()->update();
    Q_EMIT callPicked();
}

void TimelineView::reveal(trace::Range range, trace::SpanRef call) {
    if (!loaded_) return;
    pickCall(call);
    if (!call) outlined_ = range;
    const std::int64_t marginNs = std::max<std::int64_t>(call ? range.lengthNs() : range.lengthNs() / 4, 5000);
    bringIntoView({range.beginNs - marginNs, range.endNs + marginNs});
    verticalScrollBar()->setValue(0);
    if (!call) return;
    folded_[call.track] = false;
    layOut();
    QScrollBar& bar = *verticalScrollBar();
    bar.setValue(std::clamp(bar.value(), std::min(rowOf(call), rowOf(call) - bar.pageStep() + 1), rowOf(call)));
}

std::vector<trace::SpanRef> TimelineView::kernelsWithArrows() const {
    if (!loaded_) return {};
    const trace::Range view = inView();
    std::vector<trace::SpanRef> kernels = pickedKernels_;
    if (kernels.size() > kMostArrowsOfCall)
        std::erase_if(kernels, [&](trace::SpanRef kernel) { return !view.touches(loaded_->trace[kernel]); });
    if (picked_) return kernels.size() <= kMostArrowsOfCall ? kernels : std::vector<trace::SpanRef>();
    for (std::int32_t track = 0; track < std::ssize(loaded_->trace.tracks); ++track) {
        const trace::Track& stream = loaded_->trace.tracks[track];
        if (stream.type != trace::Track::Type::Stream) continue;
        auto kernel = std::ranges::lower_bound(stream.spans, view.beginNs, {}, &trace::Span::startNs);
        for (; kernel != stream.spans.end() && kernel->startNs < view.endNs; ++kernel) {
            if (kernels.size() == kMostArrowsInView) return {};
            kernels.push_back({track, static_cast<std::int32_t>(kernel - stream.spans.begin())});
        }
    }
    return kernels;
}

int TimelineView::rowOf(trace::SpanRef call) const {
    const auto heading = std::ranges::find(rows_, static_cast<std::size_t>(call.track), &Row::track) - rows_.begin();
    const std::size_t lane =
        std::min<std::size_t>(loaded_->laneOfSpan[call.track][call.index], LoadedTrace::kMaxLanes - 1);
    return static_cast<int>(heading) + (folded_[call.track] ? 0 : static_cast<int>(lane) + 1);
}

double TimelineView::topOf(trace::SpanRef call) const {
    return static_cast<double>(rowHeight()) * (rowOf(call) - verticalScrollBar()->value() + 1);
}

bool TimelineView::isOnGpu(int y) const {
    const Row* row = rowAt(y);
    return row != nullptr && loaded_->trace.tracks[row->track].type >= trace::Track::Type::Stream;
}

int TimelineView::rowHeight() const {
    return boxHeight(font());
}

void TimelineView::layOut() {
    rows_.clear();
    for (std::size_t track = 0; track < folded_.size(); ++track) {
        if (!loaded_->lanes[track].empty()) rows_.push_back({track});
        for (std::size_t lane = 0; !folded_[track] && lane < loaded_->lanes[track].size(); ++lane)
            rows_.push_back({track, lane});
    }
    // The streams have few rows, and would be out of sight below the threads.
    std::ranges::stable_partition(
        rows_, [this](const Row& row) { return loaded_->trace.tracks[row.track].type == trace::Track::Type::Stream; });
    const int visible = (viewport()->height() / rowHeight()) - 1;
    verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(rows_.size()) - visible));
    verticalScrollBar()->setPageStep(visible);
    if (loaded_ && fitted_) bringIntoView(loaded_->trace.extent);
    viewport()->update();
}

void TimelineView::bringIntoView(trace::Range range) {
    const std::int64_t origin = loaded_->trace.extent.beginNs;
    scale_ = {origin, static_cast<double>(range.beginNs - origin),
              static_cast<double>(std::max<std::int64_t>(1, range.lengthNs())) / std::max(1, viewport()->width())};
    moveView(1, 0);
}

void TimelineView::moveView(double zoom, double aboutPixel, double shiftPixels) {
    if (!loaded_) return;
    const double pixels = std::max(1, viewport()->width());
    const auto whole = static_cast<double>(std::max<std::int64_t>(loaded_->trace.extent.lengthNs(), 1));
    const double next = std::min(std::max(scale_.nsPerPixel / zoom, 0.1), whole / pixels);
    const double left = scale_.leftNs + (aboutPixel * (scale_.nsPerPixel - next)) + (shiftPixels * next);
    scale_.leftNs = std::max(0.0, std::min(left, whole - (next * pixels)));
    scale_.nsPerPixel = next;
    fitted_ = next == whole / pixels;
    viewport()->update();
}

const TimelineView::Row* TimelineView::rowAt(int y) const {
    const int index = verticalScrollBar()->value() + (y / rowHeight()) - 1;
    return y >= rowHeight() && index < std::ssize(rows_) ? &rows_[index] : nullptr;
}

trace::SpanRef TimelineView::spanUnder(QPoint at) const {
    const Row* row = rowAt(at.y());
    if (row == nullptr || !row->lane) return {};
    const auto index =
        spanAt(at.x(), scale_, loaded_->trace.tracks[row->track], loaded_->lanes[row->track][*row->lane]);
    return index ? trace::SpanRef{static_cast<std::int32_t>(row->track), static_cast<std::int32_t>(*index)}
                 : trace::SpanRef();
}

QString TimelineView::readOut(QPoint at) const {
    const trace::SpanRef call = spanUnder(at);
    if (!call) return {};
    const trace::Trace& trace = loaded_->trace;
    const trace::Span* span = &trace[call];
    const std::string& shapes = trace.texts[trace.inputs[span->inputs].shapes];
    return qt(trace.texts[span->name].substr(0, 400) + "\n" +
              text::duration(static_cast<double>(span->durationNs) / 1e9) + ", from " +
              text::fixed(static_cast<double>(span->startNs - scale_.originNs) / 1e6, 3) + " ms" +
              (shapes.empty() ? "" : "\n" + shapes.substr(0, 300)));
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    const Theme theme = Theme::of(palette(), font());
    const QRect all = viewport()->rect();
    painter.fillRect(all, theme.background);
    if (!loaded_) return;
    drawRuler(painter, {0, 0, all.width(), rowHeight()}, scale_, theme);
    drawRows(painter, theme);
    drawSelection(painter, theme);
    drawPicked(painter, theme);
}

void TimelineView::drawRows(QPainter& painter, const Theme& theme) const {
    const QRect all = viewport()->rect();
    for (QRect area(0, rowHeight(), all.width(), rowHeight()); area.top() < all.height();
         area.translate(0, rowHeight())) {
        const Row* row = rowAt(area.top());
        if (row == nullptr) break;
        const trace::Track& track = loaded_->trace.tracks[row->track];
        if (row->lane) {
            drawLane(painter, area, scale_, *loaded_, track, loaded_->lanes[row->track][*row->lane], theme);
            if (!matches_) continue;
            painter.fillRect(area, withAlpha(theme.background, 205));
            drawLane(painter, area, scale_, *loaded_, track, matches_->lanes[row->track][*row->lane], theme, true);
            continue;
        }
        painter.setPen(theme.muted);
        painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                         oneLine((folded_[row->track] ? "▸ " : "▾ ") + track.name.substr(0, 200)));
    }
}

void TimelineView::drawPicked(QPainter& painter, const Theme& theme) const {
    const trace::Trace& trace = loaded_->trace;
    const auto outline = [&](trace::Range range, double top, double height) {
        const auto edge = [&](std::int64_t timeNs) { return std::clamp(scale_.pixelOf(timeNs), -5.0, width() + 5.0); };
        painter.drawRect(
            QRectF(edge(range.beginNs), top, std::max(1.0, edge(range.endNs) - edge(range.beginNs)), height));
    };
    painter.setClipRect(viewport()->rect().adjusted(0, rowHeight(), 0, 0));
    painter.setPen(QPen(theme.text, 2, outlined_ ? Qt::DashLine : Qt::SolidLine));
    if (outlined_) outline(*outlined_, 0, height() + 5);
    if (picked_) outline(trace::Range::of(trace[picked_]), topOf(picked_), rowHeight() - 1);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const trace::SpanRef kernel : kernelsWithArrows()) {
        const trace::Launch& launch = trace.tracks[kernel.track].launches[kernel.index];
        const trace::SpanRef from = launch.call ? launch.call : launch.owner;
        if (!from) continue;
        drawArrow(painter, {scale_.pixelOf(trace[from].startNs), topOf(from)},
                  {scale_.pixelOf(trace[kernel].startNs), topOf(kernel) + rowHeight() - 1},
                  withAlpha(theme.text, picked_ ? 200 : 90));
    }
}

void TimelineView::drawSelection(QPainter& painter, const Theme& theme) const {
    if (selection_ == trace::Range()) return;
    const QRect all = viewport()->rect();
    const auto edge = [&](std::int64_t timeNs) {
        return qRound(std::clamp(scale_.pixelOf(timeNs), -1.0, all.width() + 1.0));
    };
    const QColor veil = withAlpha(theme.background, 150);
    painter.fillRect(QRect(QPoint(-2, 0), QPoint(edge(selection_.beginNs), all.bottom())), veil);
    painter.fillRect(QRect(QPoint(edge(selection_.endNs), 0), QPoint(all.width() + 2, all.bottom())), veil);
    for (const std::int64_t timeNs : {selection_.beginNs, selection_.endNs})
        painter.fillRect(edge(timeNs), 0, 1, all.height(), theme.text);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    const QPoint turn = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ShiftModifier)) {
        verticalScrollBar()->setValue(verticalScrollBar()->value() - ((turn.x() + turn.y()) / 40));
    } else {
        moveView(std::pow(1.5, turn.y() / 120.0), event->position().x(), -turn.x());
    }
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    const int key = event->modifiers().testFlag(Qt::ControlModifier) ? 0 : event->key();
    const double width = viewport()->width();
    if (key == Qt::Key_W || key == Qt::Key_S) {
        moveView(key == Qt::Key_W ? 1.5 : 1 / 1.5, viewport()->underMouse() ? pointer_.x() : width / 2);
    } else if (key == Qt::Key_A || key == Qt::Key_D) {
        moveView(1, 0, (key == Qt::Key_A ? -width : width) / 5);
    } else if (key == Qt::Key_F && loaded_) {
        // First the selection, and then everything.
        const bool showsSelection =
            std::abs(scale_.pixelOf(std::max(selection_.beginNs, scale_.originNs))) < 1 &&
            std::abs(scale_.pixelOf(std::min(selection_.endNs, loaded_->trace.extent.endNs)) - width) < 1;
        bringIntoView(selection_ == trace::Range() || showsSelection ? loaded_->trace.extent : selection_);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    pressed_ = pointer_ = event->pos();
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPoint before = std::exchange(pointer_, event->pos());
    if (event->buttons().testFlag(Qt::LeftButton)) {
        selecting_ = loaded_ && (selecting_ || std::abs(pointer_.x() - pressed_.x()) > 3);
        const int to = std::clamp(pointer_.x(), 0, viewport()->width());
        if (selecting_)
            setSelection({scale_.timeAt(std::min(pressed_.x(), to)), scale_.timeAt(std::max(pressed_.x(), to)) + 1});
    } else if (event->buttons() != Qt::NoButton) {
        moveView(1, 0, before.x() - pointer_.x());
    } else {
        QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(readOut(pointer_)), this);
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) return;
    const Row* row = rowAt(event->pos().y());
    if (std::exchange(selecting_, false)) {
        Q_EMIT rangePicked({selection_, true}, isOnGpu(pressed_.y()));
    } else if (row != nullptr && !row->lane) {
        folded_[row->track].flip();
        layOut();
    } else if (!std::exchange(wasDoubleClicked_, false)) {
        pickCall(spanUnder(event->pos()));
    }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    const Row* row = rowAt(event->pos().y());
    if (!loaded_ || (row != nullptr && !row->lane)) return;
    const trace::SpanRef call = spanUnder(event->pos());
    const trace::Span* span = call ? &loaded_->trace[call] : nullptr;
    wasDoubleClicked_ = true;
    selection_ = span != nullptr
                     ? trace::Range{span->startNs, span->startNs + std::max<std::int64_t>(1, span->durationNs)}
                     : trace::Range();
    bringIntoView(span != nullptr ? selection_ : loaded_->trace.extent);
    // A call on the CPU comes with the kernels that it launched, whenever they ran.
    const bool onGpu = call && isOnGpu(event->pos().y());
    Q_EMIT rangePicked({selection_, onGpu}, onGpu);
}

}  // namespace gfnprof::ui
