#include "charts/panel_items.h"

#include <utility>

namespace gfnprof::ui {
namespace {

class PaintedItem : public QCPAbstractItem {
public:
    PaintedItem(QCustomPlot& plot, std::function<void(QPainter&)> paint)
        : QCPAbstractItem(&plot), paint_(std::move(paint)) {
        setClipToAxisRect(false);
    }
    double selectTest(const QPointF& /*at*/, bool /*onlySelectable*/, QVariant* /*details*/) const override {
        return -1;
    }

protected:
    void draw(QCPPainter* painter) override { paint_(*painter); }

private:
    std::function<void(QPainter&)> paint_;
};

}  // namespace

void addStroke(QCustomPlot& plot, QPointF from, QPointF to, const QPen& pen, bool goesOn) {
    auto* line = new QCPItemLine(&plot);
    line->start->setCoords(from);
    line->end->setCoords(to);
    line->setPen(pen);
    if (goesOn) line->setHead(QCPLineEnding(QCPLineEnding::esLineArrow, 5, 4));
}

void addPainted(QCustomPlot& plot, std::function<void(QPainter&)> paint, const QString& layer) {
    (new PaintedItem(plot, std::move(paint)))->setLayer(layer);
}

}  // namespace gfnprof::ui
