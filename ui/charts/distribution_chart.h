#pragma once

#include "charts/plot.h"
#include "record/events.h"

namespace gfnprof::ui {

/// The learned or the true distribution of terminal states. Both are drawn to the same scales.
class DistributionChart : public Plot {
public:
    enum class Side : std::uint8_t { Learned, Target };

    explicit DistributionChart(Side side, QWidget* parent = nullptr) : Plot(parent), side_(side) {}
    void setDistribution(std::optional<Distribution> distribution, int slot);
    /// Says what is shown, and how exactly.
    QString title() const;

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    const std::vector<double>& values() const { return side_ == Side::Learned ? shown_.learned : shown_.target; }
    QColor color() const { return side_ == Side::Learned ? theme().seriesColor(slot_) : theme().muted; }
    double largest() const;
    double spacing() const { return shown_.x.size() > 1 ? shown_.x[1] - shown_.x[0] : 1; }
    QCPRange binRange() const { return {shown_.x.front() - (spacing() / 2), shown_.x.back() + (spacing() / 2)}; }

    void buildHistogram();
    void buildHeatMap();
    void buildScatter();

    Side side_;
    Distribution shown_;
    int slot_ = 0;
};

}  // namespace gfnprof::ui
