#pragma once

#include <QWidget>

#include "models/call_tree_model.h"

namespace gfnprof::ui {

/// A call tree from the top down, with widths for time. A click zooms to a call.
class FlameView : public QWidget {
public:
    explicit FlameView(QWidget* parent = nullptr);
    void setTree(SharedCallTree tree, double steps, bool isOfGpu);
    /// Empty where there is no call.
    QString readOut(QPoint at) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Box {
        QRect rect;
        std::size_t node;
    };

    void zoomTo(std::size_t node);
    std::string nameOf(std::size_t node) const;
    const Box* boxAt(QPoint at) const;

    SharedCallTree tree_;
    double steps_ = 0;
    bool isOfGpu_ = false;
    std::size_t top_ = 0;
    std::vector<Box> boxes_;
};

}  // namespace gfnprof::ui
