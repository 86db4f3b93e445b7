#include "charts/figure_canvas.h"

#include <utility>

#include "charts/legend.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr int kLegendRows = 2;

}  // namespace

FigureCanvas::FigureCanvas(QWidget* parent) : QWidget(parent) {
    renewer_.setInterval(1);
    connect(&renewer_, &QTimer::timeout, this, &FigureCanvas::showNextChart);
}

void FigureCanvas::setFigure(figure::Figure figure) {
    const bool hasSameAxis = !figure.panels.empty() && !figure_.panels.empty() &&
                             figure.panels.front().x.label == figure_.panels.front().x.label;
    if (!hasSameAxis) zoom_.reset();
    // A figure that was made for the range in view has kept it within the runs.
    if (zoom_ && figure.request.view.iterations == std::pair(zoom_->lower, zoom_->upper) &&
        figure.panels.front().x.isWhole &&
        (figure.request.kind == figure::Kind::Iterations || figure.request.kind == figure::Kind::Loss)) {
        const QCPRange drawn(figure.panels.front().x.low, figure.panels.front().x.high);
        zoom_ = drawn.size() < zoom_->size() - 1e-6 ? std::nullopt : std::optional(drawn);
    }
    figure_ = std::move(figure);
    layOut();
}

void FigureCanvas::layOut() {
    const Theme theme = Theme::of(palette(), font());
    grid_.reset();
    while (charts_.size() > figure_.panels.size()) {
        delete charts_.back();
        charts_.pop_back();
    }
    update();
    chartsToRenew_ = figure_.panels.size();
    if (figure_.panels.empty()) {
        setMinimumHeight(0);
        return;
    }
    // The key stands beside the legend if it has room there, and otherwise below it.
    const QSize legend = drawLegend(nullptr, figure_, theme, width(), kLegendRows);
    const bool isBeside = legend.width() + fontMetrics().horizontalAdvance(qt(figure_.key)) + 8 < width();
    key_ = isBeside ? QRect(width() - fontMetrics().horizontalAdvance(qt(figure_.key)) - 6, 0, width(), 0)
                    : QRect(0, legend.height(), width(), 0);
    key_.setHeight(drawWrapped(nullptr, qt(figure_.key), font(), key_));
    gridTop_ = std::max(legend.height(), key_.top() + key_.height()) + 5;
    PanelGrid& grid = grid_.emplace(figure_, theme, width());
    setMinimumHeight(gridTop_ + grid.leastHeight());
    grid.setHeight(std::min(height() - gridTop_, grid.greatestUsefulHeight()));
    renewer_.start();
}

void FigureCanvas::showNextChart() {
    if (chartsToRenew_ == 0 || !grid_) {
        renewer_.stop();
        return;
    }
    --chartsToRenew_;
    if (charts_.size() < figure_.panels.size()) {
        nextChart_ = charts_.size();
        charts_.push_back(new PanelChart(this));
        charts_.back()->onZoom = [this](const std::optional<QCPRange>& zoom) { setZoom(zoom); };
    }
    const std::size_t index = nextChart_++ % charts_.size();
    PanelChart& chart = *charts_[index];
    const PanelGrid::Cell& cell = grid_->cells()[index];
    chart.setAccessibleName(accessibleName() + " " + qt(figure_.panels[index].title));
    chart.setPanel(figure_.panels[index], cell.frame);
    chart.setZoom(zoom_);
    chart.setGeometry(cell.chart.translated(0, gridTop_));
    chart.show();
    chart.refresh();
}

void FigureCanvas::setZoom(const std::optional<QCPRange>& zoom) {
    zoom_ = zoom;
    chartsToRenew_ = figure_.panels.size();
    renewer_.start();
    Q_EMIT zoomed();
}

bool FigureCanvas::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) layOut();
    return QWidget::event(event);
}

void FigureCanvas::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::of(palette(), font());
    QPainter painter(this);
    painter.fillRect(rect(), theme.background);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme.muted);
    if (!grid_) {
        painter.drawText(rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, oneLine(figure_.key));
        return;
    }
    drawWrapped(&painter, qt(figure_.key), font(), key_);
    drawLegend(&painter, figure_, theme, width(), kLegendRows);
    painter.translate(0, gridTop_);
    grid_->paint(painter);
}

}  // namespace gfnprof::ui
