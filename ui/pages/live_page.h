#pragma once

#include <QCheckBox>

#include "charts/legend.h"
#include "charts/phase_chart.h"
#include "charts/series_chart.h"
#include "figure/figure.h"
#include "models/live_figures.h"
#include "pages/page.h"

namespace gfnprof::ui {

/// How fast is it now?
class LivePage : public Page {
public:
    /// `options` gives those of the Compare page, so that both pages show the same figures.
    LivePage(const RunListModel& model, std::function<compare::Options()> options, QWidget* parent = nullptr);
    figure::Request figureRequest() const {
        return {.logarithmic = logAxis_->isChecked(), .perTransition = perTransition_->isChecked()};
    }

protected:
    QString setRuns(const ShownRuns& runs) override;
    void redraw() override;

private:
    struct Tile {
        QLabel* value;
        QLabel* caption;
    };

    static Tile addTile(QBoxLayout& row, const QString& name);
    void showHeadline() const;
    void showSpeedup() const;

    std::function<compare::Options()> options_;
    ShownRuns runs_;
    bool drawsAllRuns_ = true;
    LiveFigures figures_;
    QLabel* title_;
    QLabel* verdict_;
    QLabel* remarks_;
    Tile median_{};
    Tile p95_{};
    Tile throughput_{};
    Tile speedup_{};
    QCheckBox* perTransition_;
    QCheckBox* logAxis_;
    LegendBar* legend_;
    QLabel* explanation_;
    SeriesChart* time_;
    PhaseChart* phases_;
    SeriesChart* loss_;
};

}  // namespace gfnprof::ui
