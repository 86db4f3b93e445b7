#include "charts/phase_chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gfnprof::ui {
namespace {

/// For bars too thin to hold their phases' names.
QString sharedOrder(const std::vector<PhaseChart::Bar>& bars) {
    const auto orderOf = [](const PhaseChart::Bar& bar) {
        QStringList names;
        for (const PhaseTime& phase : bar.phases) names << oneLine(phase.name);
        return names.join(", ");
    };
    const QString order = orderOf(bars.front());
    return std::ranges::count(bars, order, orderOf) == std::ssize(bars) ? ": " + order : "; hover for the phases";
}

}  // namespace

PhaseChart::PhaseChart(QWidget* parent) : Plot(parent) {
    setInteractions({});

    yAxis->setRangeReversed(true);
    yAxis->grid()->setVisible(false);
}

void PhaseChart::addBar(const Bar& bar, double row, double rowPixels, double barPixels) {
    const Theme colors = theme();
    const QFontMetrics metrics(colors.font);
    double totalMs = 0;
    for (const PhaseTime& phase : bar.phases) totalMs += phase.ms;
    double from = 0;
    std::size_t shade = 0;
    for (const PhaseTime& phase : bar.phases) {
        const double ms = phase.ms;
        const double share = 100 * ms / totalMs;
        if (!std::isfinite(share)) continue;
        auto* box = new QCPItemRect(this);
        box->topLeft->setCoords(from, row - 0.38);
        box->bottomRight->setCoords(from + share, row + 0.38);
        box->setPen(QPen(colors.background));
        box->setBrush(withAlpha(colors.seriesColor(bar.slot), std::array{130, 60, 105, 35}.at(shade++ % 4)));

        for (const QString& caption :
             {oneLine(phase.name) + " " + number(ms), oneLine(phase.name), oneLine(phase.name).left(3) + "."}) {
            if (metrics.horizontalAdvance(caption) + 4 > barPixels * share / 100 || 0.8 * rowPixels < metrics.ascent())
                continue;
            auto* label = new QCPItemText(this);
            label->position->setCoords(from + (share / 2), row);
            label->setText(caption);
            label->setFont(colors.font);
            label->setColor(colors.text);
            break;
        }
        segments_.push_back({row, from, from + share,
                             QString("%1\n%2: %3 ms, %4% of a typical iteration")
                                 .arg(bar.label, oneLine(phase.name), number(ms), number(share))});
        from += share;
    }
}

void PhaseChart::build() {
    segments_.clear();
    std::vector<Bar> phased = bars_;
    std::erase_if(phased, [](const Bar& bar) { return bar.phases.empty(); });
    if (phased.empty()) {
        showNote("Phases appear with the first timed iteration.\nA CUDA graph or a compiled Python step has none.");
        return;
    }
    const QFontMetrics metrics(theme().font);
    const double pixels = height() - (3.0 * metrics.height()) - 8;
    const auto cases = std::ssize(phased);
    const auto fitting = std::clamp<std::ptrdiff_t>(std::lround(std::floor(pixels / metrics.ascent())), 1, cases);
    phased.erase(phased.begin(), phased.end() - fitting);
    const double rows = std::max(2.0, static_cast<double>(fitting));
    const double rowPixels = pixels / rows;
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    int labelPixels = 0;
    for (std::size_t row = 0; row < phased.size() && rowPixels >= metrics.ascent(); ++row) {
        const QString name = metrics.elidedText(phased[row].label, Qt::ElideMiddle, width() / 3);
        labelPixels = std::max(labelPixels, metrics.horizontalAdvance(name));
        names->addTick(static_cast<double>(row), name);
    }
    for (std::size_t row = 0; row < phased.size(); ++row)
        addBar(phased[row], static_cast<double>(row), rowPixels, width() - labelPixels - 36);
    const bool hasLabels = 0.8 * rowPixels >= metrics.ascent();
    const QString which = fitting < cases ? QString("last %1 of %2, ").arg(fitting).arg(cases) : "";
    xAxis->setLabel(which + "% of median" + (hasLabels ? "; labels in ms" : sharedOrder(phased)));
    yAxis->setTicker(names);
    xAxis->setRange(0, 100);
    yAxis->setRange(-0.5, rows - 0.5);
}

QString PhaseChart::readOut(double x, double y) const {
    for (const Segment& segment : segments_) {
        if (std::abs(y - segment.row) < 0.5 && x >= segment.from && x < segment.to) return segment.description;
    }
    return {};
}

}  // namespace gfnprof::ui
