#pragma once

#include "charts/plot.h"
#include "record/events.h"

namespace gfnprof::ui {

/// Sampled trajectories: as paths, as rows of bits, or as small graphs.
class RolloutView : public Plot {
public:
    using Plot::Plot;
    void setSamples(Samples samples, int slot);

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    void buildPaths();
    void buildCells();
    /// Gives each sample a square, centred on its anchor, and hides the axes.
    void placeInGrid();
    void buildLattices();
    void buildGraphs();

    Samples samples_;
    int slot_ = 0;
    std::vector<QPointF> anchors_;  ///< Where each rollout is drawn, for the read-out.
};

}  // namespace gfnprof::ui
