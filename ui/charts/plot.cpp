#include "charts/plot.h"

#include <QToolTip>
#include <cmath>

#include "base/text.h"
#include "models/shown_run.h"

namespace gfnprof::ui {
namespace {

constexpr int kFewestTicks = 2;
constexpr int kMostTicks = 6;

QString tickText(double tick) {
    if (std::abs(tick) >= 1000 && std::abs(tick) < 1e9 && tick == std::round(tick))
        return qt(text::grouped(std::llround(tick)));
    return QString::number(tick, 'g', 7);
}

class LinearTicker : public QCPAxisTicker {
public:
    explicit LinearTicker(bool wholeNumbers) : wholeNumbers_(wholeNumbers) {}

protected:
    double getTickStep(const QCPRange& range) override {
        const double rough = range.size() / tickCount();
        const double power = std::pow(10, std::floor(std::log10(rough)));
        double step = power * pickClosest(rough / power, {1, 2, 5, 10});
        // No value can be read off an axis with a single tick.
        if (std::floor(range.upper / step) <= std::ceil(range.lower / step))
            step = power * pickClosest(step / power / 2.2, {0.5, 1, 2, 5});
        return wholeNumbers_ ? std::max(1.0, step) : step;
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tickText(tick);
    }

private:
    bool wholeNumbers_;
};

/// Ticks at 1, 2 and 5 where the range is too short for powers of ten alone.
class LogTicker : public QCPAxisTickerLog {
protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        if (range.lower <= 0 || !std::isfinite(range.upper / range.lower))
            return QCPAxisTickerLog::createTickVector(step, range);
        // The finest of these that leaves room for the labels.
        QVector<double> ticks;
        const auto first = static_cast<int>(std::floor(std::log10(range.lower)));
        const auto last = static_cast<int>(std::floor(std::log10(range.upper)));
        for (const QVector<double>& digits :
             QVector<QVector<double>>{{1, 1.5, 2, 3, 4, 5, 7}, {1, 2, 5}, {1, 3}, {1}}) {
            ticks.clear();
            const int stride = digits.size() > 1 ? 1 : 1 + ((last - first - 1) / (tickCount() + 1));
            for (int exponent = first; exponent <= last; ++exponent) {
                for (const double digit : digits) {
                    if (exponent % stride == 0 && range.contains(digit * std::pow(10, exponent)))
                        ticks << digit * std::pow(10, exponent);
                }
            }
            if (ticks.size() <= tickCount() + 2) break;
        }
        if (ticks.size() < 2 && range.upper < 2 * range.lower) {
            // NOLINTNEXTLINE(bugprone-parent-virtual-call): so short a range needs linear ticks
            return QCPAxisTicker::createTickVector(QCPAxisTicker::getTickStep(range), range);
        }
        return ticks;
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tickText(tick);
    }
};

QSharedPointer<QCPAxisTicker> tickerFor(bool logarithmic, bool wholeNumbers) {
    if (logarithmic) return QSharedPointer<LogTicker>::create();
    return QSharedPointer<LinearTicker>::create(wholeNumbers);
}

}  // namespace

Plot::Plot(QWidget* parent) : QCustomPlot(parent) {
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    // Its own legend is never shown, and is laid out anew for each graph that leaves it.
    setAutoAddPlottableToLegend(false);
    setFocusPolicy(Qt::NoFocus);
    setMinimumHeight(90);
    axisRect()->setMinimumMargins({8, 8, 24, 4});
    for (QCPAxis* axis : {xAxis, yAxis}) {
        setScale(axis, false);
        axis->setSubTicks(false);
        axis->setTickLength(0, 3);
        axis->setPadding(2);
        axis->setTickLabelPadding(3);
        axis->setLabelPadding(3);
    }
}

void Plot::setScale(QCPAxis* axis, bool logarithmic, bool wholeNumbers) {
    axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(tickerFor(logarithmic, wholeNumbers));
}

int Plot::widthOfTicks(const figure::Axis& axis, const QFont& font) {
    const QCPRange range(axis.low, axis.high);
    if (!QCPRange::validRange(range)) return 0;
    const auto ticker = tickerFor(axis.isLogarithmic, axis.isWhole);
    int widest = 0;
    for (int count = kFewestTicks; count <= kMostTicks; ++count) {
        QVector<double> ticks;
        QVector<QString> labels;
        ticker->setTickCount(count);
        ticker->generate(range, QLocale::c(), 'g', 0, ticks, nullptr, &labels);
        for (const QString& label : labels) widest = std::max(widest, QFontMetrics(font).horizontalAdvance(label));
    }
    return widest;
}

void Plot::applyTheme() {
    const Theme colors = theme();
    setBackground(colors.background);
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setVisible(true);
        axis->setBasePen(QPen(colors.muted));
        axis->setTickPen(QPen(colors.muted));
        axis->setTickLabelColor(colors.text);
        axis->setLabelColor(colors.text);
        axis->setTickLabelFont(colors.font);
        axis->setLabelFont(colors.font);
        axis->grid()->setPen(QPen(colors.grid));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
}

void Plot::refresh() {
    clearPlottables();
    clearItems();
    applyTheme();
    build();
    xAxis->ticker()->setTickCount(std::clamp(plotSize().width() / 80, 2, 8));
    yAxis->ticker()->setTickCount(std::clamp(plotSize().height() / 40, kFewestTicks, kMostTicks));
    replot(rpQueuedReplot);
}

void Plot::resetView() {
    Plot::viewMoved(false);
}

void Plot::viewMoved(bool isZoomed) {
    zoomed_ = isZoomed;
    refresh();
}

void Plot::setView(const QCPRange& x, const QCPRange& y) {
    if (zoomed_) return;
    xAxis->setRange(x);
    yAxis->setRange(y);
}

void Plot::fitValues() {
    QCPRange all(0, 0);
    for (int index = 0; index < plottableCount(); ++index) {
        bool found = false;
        const QCPRange range = plottable(index)->getValueRange(found);
        if (found) all.expand(range);
    }
    yAxis->setRange(1.08 * all.lower, all.upper > 0 ? 1.08 * all.upper : 1);
}

void Plot::showNote(const QString& note) {
    xAxis->setVisible(false);
    yAxis->setVisible(false);
    auto* item = new QCPItemText(this);
    item->setClipToAxisRect(false);
    item->position->setType(QCPItemPosition::ptViewportRatio);
    item->position->setCoords(0.5, 0.5);
    item->setTextAlignment(Qt::AlignCenter);
    item->setText(note);
    item->setFont(theme().font);
    item->setColor(theme().muted);
}

bool Plot::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && isVisible()) refresh();
    if (event->type() == QEvent::Leave) QToolTip::hideText();
    return QCustomPlot::event(event);
}

void Plot::resizeEvent(QResizeEvent* event) {
    // The base class would paint at once, with points that were chosen for the old width.
    setViewport({QPoint(), event->size()});
    refresh();
}

void Plot::wheelEvent(QWheelEvent* event) {
    if (!interactions().testFlag(QCP::iRangeZoom)) {
        event->ignore();  // It scrolls the page instead.
        return;
    }
    QCustomPlot::wheelEvent(event);
    viewMoved(true);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    QCustomPlot::mouseMoveEvent(event);
    if (event->buttons().testFlag(Qt::LeftButton) && interactions().testFlag(QCP::iRangeDrag)) {
        viewMoved(true);
        return;
    }
    const QPointF at = event->position();
    const bool inside = xAxis->visible() && axisRect()->rect().contains(at.toPoint());
    const QString text = inside ? readOut(xAxis->pixelToCoord(at.x()), yAxis->pixelToCoord(at.y())) : QString();
    QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(text).replace("pre-wrap", "pre"), this);
}

void Plot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    viewMoved(false);
}

}  // namespace gfnprof::ui
