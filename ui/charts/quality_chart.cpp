#include "charts/quality_chart.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"

namespace gfnprof::ui {

QualityChart::QualityChart(Kind kind, QWidget* parent) : Plot(parent), kind_(kind) {
    setAgainstSeconds(false);
}

void QualityChart::setAgainstSeconds(bool seconds) {
    seconds_ = seconds;
    setScale(xAxis, false, !seconds);
    xAxis->setLabel(seconds ? "seconds of training" : "iteration");
}

double QualityChart::position(const Evaluation& evaluation) const {
    return seconds_ ? evaluation.seconds : static_cast<double>(evaluation.iteration);
}

void QualityChart::addTrueValues(double right) {
    std::map<double, int> values;
    for (const ShownRun& shown : runs_) {
        const auto& evaluations = shown.run->evaluations;
        if (!evaluations.empty() && std::isfinite(evaluations.back().logZTrue))
            values.emplace(evaluations.back().logZTrue, shown.slot);
    }
    for (const auto& [truth, slot] : values) {
        addGraph()->setData({0, right}, {truth, truth}, true);
        graph()->setPen(QPen(values.size() > 1 ? theme().seriesColor(slot) : theme().text, 1, Qt::DashLine));
    }
    yAxis->setLabel(values.empty() ? "log Z (true: unknown)" : "log Z (dashed: true)");
}

void QualityChart::build() {
    double right = 0;
    for (const ShownRun& shown : runs_) {
        QVector<double> x;
        QVector<double> y;
        for (const Evaluation& evaluation : shown.run->evaluations) {
            if (!std::isfinite(value(evaluation)) || !std::isfinite(position(evaluation))) continue;
            x << position(evaluation);
            y << value(evaluation);
            right = std::max(right, x.back());
        }
        if (x.isEmpty()) continue;
        addGraph()->setData(x, y);
        graph()->setPen(theme().seriesPen(shown.slot, 2));
        if (x.size() < 30) graph()->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
    }
    if (graphCount() == 0) {
        const bool evaluated =
            std::ranges::any_of(runs_, [](const ShownRun& shown) { return !shown.run->evaluations.empty(); });
        showNote(evaluated && kind_ == Kind::L1
                     ? "There is no exact L1 here: the states\nare continuous or too many to enumerate."
                     : "Nothing has been evaluated.");
        return;
    }
    right = right > 0 ? 1.02 * right : 1;
    yAxis->setLabel("L1 to the target");
    if (kind_ == Kind::LogZ) addTrueValues(right);
    if (isZoomed()) return;
    xAxis->setRange(0, right);
    fitValues(kind_ == Kind::L1);
}

QString QualityChart::readOut(double x, double /*y*/) const {
    QStringList lines;
    for (const ShownRun& shown : runs_) {
        const auto& all = shown.run->evaluations;
        const auto nearest =
            std::ranges::min_element(all, {}, [&](const Evaluation& each) { return std::abs(position(each) - x); });
        if (nearest == all.end() || std::isnan(value(*nearest))) continue;
        lines << QString("%1: %2 after %3 iterations, %4 s")
                     .arg(shown.label, number(value(*nearest)), qt(text::grouped(nearest->iteration)),
                          number(nearest->seconds));
        if (kind_ == Kind::LogZ) lines.back() += " (true: " + number(nearest->logZTrue) + ")";
    }
    return lines.join("\n");
}

}  // namespace gfnprof::ui
