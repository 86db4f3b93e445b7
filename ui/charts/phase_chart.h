#pragma once

#include "charts/plot.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// A bar per run: each phase's share of the timed iterations, labelled with its mean in ms.
class PhaseChart : public Plot {
public:
    explicit PhaseChart(QWidget* parent = nullptr);
    void setRuns(ShownRuns runs) { runs_ = std::move(runs); }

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

    void addBar(const ShownRun& shown, double row, double rowPixels, double barPixels);

    ShownRuns runs_;
    std::vector<Segment> segments_;
};

}  // namespace gfnprof::ui
