#include "charts/rollout_view.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kMaxDrawn = 20;

QList<QPointF> pairsOf(const Rollout& rollout) {
    QList<QPointF> pairs;
    for (std::size_t i = 0; i + 1 < rollout.points.size(); i += 2) {
        if (std::isfinite(rollout.points[i] + rollout.points[i + 1]))
            pairs.emplace_back(rollout.points[i], rollout.points[i + 1]);
    }
    return pairs;
}

}  // namespace

void RolloutView::setSamples(Samples samples, int slot) {
    samples_ = std::move(samples);
    samples_.rollouts.resize(std::min(samples_.rollouts.size(), kMaxDrawn));
    slot_ = slot;
}

void RolloutView::buildPaths() {
    const QColor color = theme().seriesColor(slot_);
    QCPRange x(0, 1);
    QCPRange y(0, 1);
    QCPGraph* ends = addGraph();
    for (const Rollout& rollout : samples_.rollouts) {
        auto* path = new QCPCurve(xAxis, yAxis);
        path->setPen(QPen(withAlpha(color, 130), 1.2));
        anchors_.emplace_back();
        for (const QPointF& point : pairsOf(rollout)) {
            path->addData(point.x(), point.y());
            x.expand(point.x());
            y.expand(point.y());
            anchors_.back() = point;
        }
        ends->addData(anchors_.back().x(), anchors_.back().y());
    }
    ends->setLineStyle(QCPGraph::lsNone);
    ends->setScatterStyle({QCPScatterStyle::ssDisc, color, 6});
    const auto widened = [](const QCPRange& range) {
        return QCPRange(range.lower - (range.size() / 20), range.upper + (range.size() / 20));
    };
    setView(widened(x), widened(y));
}

void RolloutView::buildCells() {
    const Theme colors = theme();
    const auto rows = static_cast<double>(samples_.rollouts.size());
    const bool roomForText = static_cast<double>(samples_.size) * 18 < width() - 60 && rows * 9 < height() - 50;
    QFont small = colors.font;
    small.setPixelSize(9);
    for (const Rollout& rollout : samples_.rollouts) {
        const double row = static_cast<double>(anchors_.size()) + 1;
        anchors_.emplace_back(0, row);
        int order = 0;
        for (const QPointF& cell : pairsOf(rollout).first(std::min<qsizetype>(pairsOf(rollout).size(), 200))) {
            auto* box = new QCPItemRect(this);
            box->topLeft->setCoords(cell.x() - 0.45, row - 0.42);
            box->bottomRight->setCoords(cell.x() + 0.45, row + 0.42);
            box->setPen(Qt::NoPen);
            box->setBrush(cell.y() > 0 ? withAlpha(colors.seriesColor(slot_), 150) : colors.grid);
            if (!roomForText) continue;
            auto* label = new QCPItemText(this);
            label->position->setCoords(cell.x(), row);
            label->setText(QString::number(++order));
            label->setFont(small);
            label->setColor(colors.text);
        }
    }
    xAxis->setLabel(oneLine(samples_.xLabel) + (roomForText ? " (filled: 1; in order set)" : " (filled: 1)"));
    yAxis->setLabel("sample");
    setView({-0.5, static_cast<double>(samples_.size) - 0.5}, {0.5, rows + 0.5});
}

void RolloutView::placeInGrid() {
    const auto count = static_cast<double>(samples_.rollouts.size());
    const double columns = std::min(count, std::ceil(std::sqrt(count * width() / std::max(height(), 1))));
    const double rows = std::ceil(count / columns);
    while (anchors_.size() < samples_.rollouts.size()) {
        const auto index = static_cast<double>(anchors_.size());
        anchors_.emplace_back(std::fmod(index, columns), -std::floor(index / columns));
    }
    xAxis->setVisible(false);
    yAxis->setVisible(false);
    const double scale = std::min(width() / columns, height() / rows);
    const double marginX = ((width() / scale) - columns + 1) / 2;
    const double marginY = ((height() / scale) - rows + 1) / 2;
    setView({-marginX, columns - 1 + marginX}, {1 - rows - marginY, marginY});
}

void RolloutView::buildLattices() {
    placeInGrid();
    const auto side = static_cast<int>(std::clamp<std::int64_t>(samples_.size, 2, 64));
    const double reach = 0.44 * (side - 1) / side;
    QCPColorGradient colors;
    colors.setColorStops({{0, theme().grid}, {1, theme().seriesColor(slot_)}});
    for (std::size_t index = 0; const Rollout& rollout : samples_.rollouts) {
        const QPointF centre = anchors_[index++];
        auto* map = new QCPColorMap(xAxis, yAxis);
        map->data()->setSize(side, side);
        map->data()->setRange({centre.x() - reach, centre.x() + reach}, {centre.y() - reach, centre.y() + reach});
        for (const QPointF& spin : pairsOf(rollout)) {
            const auto cell = static_cast<int>(std::clamp<double>(spin.x(), 0, (side * side) - 1));
            map->data()->setCell(cell % side, side - 1 - (cell / side), spin.y());
        }
        map->setInterpolate(false);
        map->setGradient(colors);
        map->setDataRange({0, 1});
    }
}

void RolloutView::buildGraphs() {
    placeInGrid();
    QCPGraph* nodes = addGraph();
    for (std::size_t index = 0; const Rollout& rollout : samples_.rollouts) {
        const QPointF centre = anchors_[index++];
        const auto place = [&](double node) {
            const double angle =
                2 * std::numbers::pi * (node - 0.5) / static_cast<double>(std::max<std::int64_t>(samples_.size, 1));
            return centre + (0.42 * QPointF(std::sin(angle), std::cos(angle)));
        };
        for (std::int64_t node = 0; node < std::min<std::int64_t>(samples_.size, 64); ++node) {
            const QPointF at = place(static_cast<double>(node));
            nodes->addData(at.x(), at.y());
        }
        for (const QPointF& edge : pairsOf(rollout)) {
            const QLineF line(place(edge.x()), place(edge.y()));
            auto* arrow = new QCPItemLine(this);
            arrow->start->setCoords(line.pointAt(0.08));
            arrow->end->setCoords(line.pointAt(0.9));
            arrow->setPen(QPen(theme().seriesColor(slot_), 1.2));
            arrow->setHead({QCPLineEnding::esFlatArrow, 5, 6});
        }
    }
    nodes->setAdaptiveSampling(false);
    nodes->setLineStyle(QCPGraph::lsNone);
    nodes->setScatterStyle({QCPScatterStyle::ssDisc, theme().text, 4});
}

void RolloutView::build() {
    anchors_.clear();
    xAxis->setLabel(oneLine(samples_.xLabel));
    yAxis->setLabel(oneLine(samples_.yLabel));
    for (QCPAxis* axis : {xAxis, yAxis}) {
        setScale(axis, false, samples_.drawing == "cells");
        axis->grid()->setVisible(samples_.drawing == "path");
    }
    if (samples_.rollouts.empty()) {
        showNote("No trajectories were kept.");
    } else if (samples_.drawing == "cells") {
        buildCells();
    } else if (samples_.drawing == "lattice") {
        buildLattices();
    } else if (samples_.drawing == "graph") {
        buildGraphs();
    } else {
        buildPaths();
    }
}

QString RolloutView::readOut(double x, double y) const {
    const auto nearest =
        std::ranges::min_element(anchors_, {}, [&](const QPointF& anchor) { return QLineF(anchor, {x, y}).length(); });
    if (nearest == anchors_.end()) return {};
    const auto index = static_cast<std::size_t>(nearest - anchors_.begin());
    return QString("Sample %1: log R = %2").arg(index + 1).arg(number(samples_.rollouts[index].logReward));
}

}  // namespace gfnprof::ui
