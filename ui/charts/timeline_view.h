#pragma once

#include <QAbstractScrollArea>
#include <memory>
#include <optional>

#include "charts/timeline_painter.h"

namespace gfnprof::ui {

/// Every call, by thread and stream. The wheel and W and S zoom, A and D move, F fits, and dragging picks a range.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    /// Null for none.
    void setTrace(std::shared_ptr<const LoadedTrace> loaded);
    /// The default range is no selection.
    void setSelection(trace::Range range);
    trace::Range inView() const { return {scale_.timeAt(0), scale_.timeAt(viewport()->width())}; }
    QString readOut(QPoint at) const;

Q_SIGNALS:
    void rangePicked(gfnprof::trace::Range range);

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
    const trace::Span* spanUnder(QPoint at) const;
    void bringIntoView(trace::Range range);
    void moveView(double zoom, double aboutPixel, double shiftPixels = 0);

    std::shared_ptr<const LoadedTrace> loaded_;
    std::vector<bool> folded_;
    std::vector<Row> rows_;
    TimeScale scale_;
    bool fitted_ = true;
    trace::Range selection_;
    QPoint pressed_;
    QPoint pointer_;
    bool selecting_ = false;
};

}  // namespace gfnprof::ui
