#pragma once

#include "charts/plot.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// A bar per case: each phase's share of a typical iteration, labelled with its ms.
class PhaseChart : public Plot {
public:
    struct Bar {
        QString label;
        int slot = 0;
        std::vector<PhaseTime> phases;
    };

    explicit PhaseChart(QWidget* parent = nullptr);
    void setBars(std::vector<Bar> bars) { bars_ = std::move(bars); }

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    struct Segment {
        double row;
        double from;
        double to;
        QString description;
    };

    void addBar(const Bar& bar, double row, double rowPixels, double barPixels);

    std::vector<Bar> bars_;
    std::vector<Segment> segments_;
};

}  // namespace gfnprof::ui
