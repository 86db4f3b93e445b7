#pragma once

#include <QAbstractScrollArea>
#include <memory>
#include <optional>

#include "charts/timeline_painter.h"
#include "models/call_search.h"

namespace gfnprof::ui {

/// Every call, by thread and stream. The wheel and W and S zoom, A and D move, F fits, dragging picks a range, and a
/// click picks a call.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    /// Null for none.
    void setTrace(std::shared_ptr<const LoadedTrace> loaded);
    /// The default range is no selection.
    void setSelection(trace::Range range);
    /// Null shows all calls alike. Otherwise the others are faint.
    void setMatches(std::shared_ptr<const CallSearch> matches);
    /// Outlines the call, and draws arrows from its launches to its kernels. It may be none.
    void pickCall(trace::SpanRef call);
    /// Zooms to the range with some room around it, and picks the call. Without a call, the range is outlined.
    void reveal(trace::Range range, trace::SpanRef call);
    trace::SpanRef pickedCall() const { return picked_; }
    /// The kernels that have arrows: those of the picked call, or else those in view if they are few.
    std::vector<trace::SpanRef> kernelsWithArrows() const;
    trace::Range inView() const { return {scale_.timeAt(0), scale_.timeAt(viewport()->width())}; }
    QString readOut(QPoint at) const;

Q_SIGNALS:
    void rangePicked(gfnprof::trace::Part part, bool isOnGpu);
    void callPicked();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    /// A track's heading, or one of its lanes.
    struct Row {
        std::size_t track;
        std::optional<std::size_t> lane;
    };

    void layOut();
    int rowHeight() const;
    const Row* rowAt(int y) const;
    trace::SpanRef spanUnder(QPoint at) const;
    bool isOnGpu(int y) const;
    /// The index of the call's row, or of its track's heading if that is folded.
    int rowOf(trace::SpanRef call) const;
    double topOf(trace::SpanRef call) const;
    void drawRows(QPainter& painter, const Theme& theme) const;
    void drawSelection(QPainter& painter, const Theme& theme) const;
    void drawPicked(QPainter& painter, const Theme& theme) const;
    void bringIntoView(trace::Range range);
    void moveView(double zoom, double aboutPixel, double shiftPixels = 0);

    std::shared_ptr<const LoadedTrace> loaded_;
    std::vector<bool> folded_;
    std::vector<Row> rows_;
    TimeScale scale_;
    bool fitted_ = true;
    trace::Range selection_;
    std::shared_ptr<const CallSearch> matches_;
    trace::SpanRef picked_;
    std::vector<trace::SpanRef> pickedKernels_;
    std::optional<trace::Range> outlined_;
    QPoint pressed_;
    QPoint pointer_;
    bool selecting_ = false;
    bool wasDoubleClicked_ = false;  ///< The view has then moved under the button that is still down.
};

}  // namespace gfnprof::ui
