#include "charts/memory_chart.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

MemoryChart::MemoryChart(QWidget* parent) : Plot(parent) {
    setAccessibleName("Chart of memory");
    xAxis->setLabel("ms");
    yAxis->setLabel("tensor memory, MB");
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
}

void MemoryChart::setTrace(std::shared_ptr<const LoadedTrace> loaded) {
    loaded_ = std::move(loaded);
    resetView();
}

double MemoryChart::millisecondsOf(std::int64_t timeNs) const {
    return static_cast<double>(timeNs - loaded_->trace.extent.beginNs) / 1e6;
}

void MemoryChart::addCurve(const trace::MemoryCurve& curve, int slot) {
    QVector<QCPGraphData> points;
    for (std::size_t index = 0; index < curve.bytes.size(); ++index)
        points.append({millisecondsOf(curve.timeNs[index]), curve.bytes[index] / 1e6});
    const QCPGraphData peak = points[static_cast<qsizetype>(curve.peak)];
    points.append({millisecondsOf(loaded_->trace.extent.endNs), points.back().value});
    QCPGraph* line = addGraph();
    line->setLineStyle(QCPGraph::lsStepLeft);
    line->setAntialiased(false);
    line->setPen(theme().seriesPen(slot, 1));
    line->data()->set(points, true);

    QCPGraph* mark = addGraph();
    mark->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, theme().seriesColor(slot), 7));
    mark->addData(peak.key, peak.value);
    // The captions stand in the room above the curves.
    auto* caption = new QCPItemText(this);
    caption->position->setType(QCPItemPosition::ptAxisRectRatio);
    caption->position->setCoords(0.01, 0.06 * slot);
    caption->setPositionAlignment(Qt::AlignLeft | Qt::AlignTop);
    caption->setFont(theme().font);
    caption->setColor(theme().seriesColor(slot));
    caption->setText(oneLine("● " + curve.device + " peak " + text::bytes(curve.bytes[curve.peak]) +
                             (curve.absolute ? "" : " above the start") +
                             (curve.peakOwner.empty() ? "" : ", in " + curve.peakOwner.substr(0, 80))));
}

void MemoryChart::build() {
    if (!loaded_ || loaded_->memory.empty()) {
        showNote(
            "No allocation was recorded. Profile with Memory ticked, or with profile_memory in Python.\n"
            "A fused step allocates nothing.");
        return;
    }
    for (int slot = 0; const trace::MemoryCurve& curve : loaded_->memory) addCurve(curve, slot++);
    if (!isZoomed()) xAxis->setRange(0, millisecondsOf(loaded_->trace.extent.endNs));
    fitValues();
    const double room = std::min(0.5, 0.06 * static_cast<double>(loaded_->memory.size()));
    yAxis->setRangeUpper(yAxis->range().lower + (yAxis->range().size() / (1 - room)));
}

QString MemoryChart::readOut(double x, double /*y*/) const {
    std::string lines = text::fixed(x, 3) + " ms";
    for (const trace::MemoryCurve& curve : loaded_->memory) {
        const auto after =
            std::ranges::partition_point(curve.timeNs, [&](std::int64_t time) { return millisecondsOf(time) <= x; });
        if (after != curve.timeNs.begin())
            lines += "\n" + curve.device + ": " + text::bytes(curve.bytes[after - curve.timeNs.begin() - 1]);
    }
    return qt(lines);
}

}  // namespace gfnprof::ui
