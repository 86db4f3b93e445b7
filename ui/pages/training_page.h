#pragma once

#include <QCheckBox>

#include "charts/distribution_chart.h"
#include "charts/legend.h"
#include "charts/quality_chart.h"
#include "charts/rollout_view.h"
#include "pages/page.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

/// Does it still learn?
class TrainingPage : public Page {
public:
    explicit TrainingPage(const RunListModel& model, QWidget* parent = nullptr);

protected:
    QString setRuns(const ShownRuns& runs) override;
    void redraw() override;

private:
    void redrawSamples();

    LegendBar* legend_;
    QCheckBox* againstSeconds_;
    QualityChart* logZ_;
    QualityChart* l1_;
    RunPicker* picker_;
    QLabel* state_;
    DistributionChart* learned_;
    DistributionChart* target_;
    RolloutView* rollouts_;
    QLabel* learnedTitle_;
    QLabel* targetTitle_;
    QString drawn_;  ///< Identifies the samples on show.
};

}  // namespace gfnprof::ui
