#pragma once

#include "charts/plot.h"
#include "models/curve.h"
#include "models/shown_run.h"

namespace gfnprof::ui {

/// Time or loss by iteration: a thin line of every value and a thick rolling median, with the warm-up shaded.
class SeriesChart : public Plot {
public:
    explicit SeriesChart(QWidget* parent = nullptr);

    /// Takes effect at the next `refresh`.
    void setRuns(ShownRuns runs) { runs_ = std::move(runs); }
    void setMeasure(Measure measure, bool logarithmic);
    /// What the lines and the shading mean, with the median's width as it was last drawn.
    QString explanation(bool withWidth = true) const;

protected:
    void build() override;
    QString readOut(double x, double y) const override;

private:
    bool hasCompilations() const;
    void markCompilations();
    double lastIteration() const;
    void shadeWarmUp();
    void addLine(Points points, const QPen& pen, bool smooth);

    ShownRuns runs_;
    Measure measure_ = Measure::Time;
    qsizetype window_ = 1;
};

}  // namespace gfnprof::ui
