#include "charts/flame_view.h"

#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "charts/call_boxes.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

FlameView::FlameView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setObjectName("flame graph");
    setAccessibleName("Flame graph");
}

void FlameView::setTree(SharedCallTree tree, double steps, bool isOfGpu) {
    isOfGpu_ = isOfGpu;
    tree_ = std::move(tree);
    steps_ = steps;
    zoomTo(0);
}

void FlameView::zoomTo(std::size_t node) {
    constexpr int kMaxRows = 200;
    top_ = node;
    boxes_.clear();
    update();
    if (!tree_ || (*tree_)[node].totalUs <= 0) return;
    const int rowHeight = boxHeight(font()) + 4;
    // The calls above stay in view at full width, as the way back.
    std::vector<std::size_t> path{node};
    while (path.back() != 0) path.push_back((*tree_)[path.back()].parent);
    int row = 0;
    for (auto above = path.rbegin(); above + 1 != path.rend(); ++above)
        boxes_.push_back({{0, rowHeight * row++, width(), rowHeight}, *above});

    const double pixelsPerUs = width() / (*tree_)[node].totalUs;
    std::vector<std::pair<std::size_t, double>> level{{node, 0}};
    for (const int last = row + kMaxRows; !level.empty() && row < last; ++row) {
        std::vector<std::pair<std::size_t, double>> below;
        for (auto [index, left] : level) {
            const int right = qRound(left + (pixelsPerUs * (*tree_)[index].totalUs));
            if (right == qRound(left)) continue;
            boxes_.push_back({{qRound(left), rowHeight * row, right - qRound(left), rowHeight}, index});
            for (const std::size_t child : (*tree_)[index].children)
                below.emplace_back(child, std::exchange(left, left + (pixelsPerUs * (*tree_)[child].totalUs)));
        }
        level = std::move(below);
    }
    setMinimumHeight(row * rowHeight);
}

const FlameView::Box* FlameView::boxAt(QPoint at) const {
    const auto box = std::ranges::find_if(boxes_, [&](const Box& each) { return each.rect.contains(at); });
    return box == boxes_.end() ? nullptr : &*box;
}

QString FlameView::readOut(QPoint at) const {
    const Box* box = boxAt(at);
    if (box == nullptr) return {};
    const trace::CallNode& node = (*tree_)[box->node];
    const double steps = steps_ > 0 ? steps_ : 1;
    const bool isSampled = trace::isSampled(*tree_);
    const std::string whose = isOfGpu_ ? "GPU" : "CPU";
    const std::string counted = isOfGpu_ ? ", kernels " : ", calls ";
    return qt(nameOf(box->node).substr(0, 300) + "\n" + text::duration(node.totalUs / steps / 1e6) +
              (steps_ > 0 ? " a step, " : ", ") + text::fixed(100 * node.totalUs / tree_->front().totalUs, 1) +
              (isSampled ? "% of the wall time" : "% of the " + whose + " time") + "\nself " +
              text::duration(node.selfUs / steps / 1e6) +
              (isSampled ? "" : counted + text::meanCount(static_cast<double>(node.calls) / steps)));
}

std::string FlameView::nameOf(std::size_t node) const {
    if (node > 0) return (*tree_)[node].name;
    if (isOfGpu_) return "all kernels";
    return trace::isSampled(*tree_) ? "the iteration" : "all threads";
}

void FlameView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Theme theme = Theme::of(palette(), font());
    painter.fillRect(rect(), theme.background);
    for (const Box& box : boxes_) drawCallBox(painter, box.rect, nameOf(box.node), theme);
}

void FlameView::resizeEvent(QResizeEvent* /*event*/) {
    zoomTo(top_);
}

void FlameView::mouseMoveEvent(QMouseEvent* event) {
    QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(readOut(event->pos())), this);
}

void FlameView::mousePressEvent(QMouseEvent* event) {
    const Box* box = boxAt(event->pos());
    zoomTo(box != nullptr ? box->node : 0);
}

void FlameView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_F) zoomTo(0);
    event->setAccepted(event->key() == Qt::Key_F);
}

}  // namespace gfnprof::ui
