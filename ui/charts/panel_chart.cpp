#include "charts/panel_chart.h"

#include <algorithm>
#include <utility>

#include "charts/panel_bars.h"
#include "charts/panel_items.h"
#include "charts/panel_lines.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

PanelChart::PanelChart(QWidget* parent) : Plot(parent) {
    setMinimumHeight(0);
    setPlottingHint(QCP::phFastPolylines);
    axisRect()->setAutoMargins(QCP::msNone);
    // The vertical range is the panel's.
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
}

void PanelChart::setPanel(figure::Panel panel, const PanelFrame& frame) {
    panel_ = std::move(panel);
    frame_ = frame;
    setInteractions(panel_.bars.empty() ? QCP::iRangeDrag | QCP::iRangeZoom : QCP::Interactions());
}

void PanelChart::build() {
    const bool hasBars = !panel_.bars.empty();
    axisRect()->setMargins(frame_.margins);
    setScale(xAxis, panel_.x.isLogarithmic, panel_.x.isWhole);
    setScale(yAxis, panel_.y.isLogarithmic);
    xAxis->setRange(zoom_.value_or(QCPRange(panel_.x.low, panel_.x.high)));
    xAxis->setTickLabels(frame_.hasXTicks);
    if (frame_.hasXLabel) addPainted(*this, [this](QPainter& painter) { paintXLabel(painter); });
    yAxis->setRange(panel_.y.low, panel_.y.high);
    yAxis->setRangeReversed(hasBars);
    yAxis->setTickLabels(frame_.hasYTicks);
    yAxis->setLabel(frame_.hasYLabel && !hasBars ? qt(panel_.y.label) : "");
    yAxis->setTicks(!hasBars);
    yAxis->grid()->setVisible(!hasBars);
    if (hasBars) {
        addBars(*this, panel_, frame_, theme());
    } else {
        addLines(*this, panel_, plotSize().width(), theme());
    }
}

/// It is centred on the axis as far as the chart's edges allow.
void PanelChart::paintXLabel(QPainter& painter) const {
    const Theme colors = theme();
    const QFontMetrics metrics(colors.font);
    const QString label = metrics.elidedText(qt(panel_.x.label), Qt::ElideRight, viewport().width());
    const int width = metrics.horizontalAdvance(label);
    const int left = std::max(0, std::min(axisRect()->center().x() - (width / 2), viewport().width() - width));
    painter.setFont(colors.font);
    painter.setPen(colors.text);
    painter.drawText(left, axisRect()->bottom() + metrics.height() + 9 + metrics.ascent(), label);
}

QString PanelChart::readOut(double x, double y) const {
    return panel_.bars.empty() ? describeLinesAt(panel_, x) : describeBarAt(panel_, y);
}

void PanelChart::viewMoved(bool isZoomed) {
    if (onZoom) onZoom(isZoomed ? std::optional(xAxis->range()) : std::nullopt);
}

}  // namespace gfnprof::ui
