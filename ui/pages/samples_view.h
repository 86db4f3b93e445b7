#pragma once

#include "charts/distribution_chart.h"
#include "charts/rollout_view.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

/// What one run has learned, beside its target, and some of its trajectories.
class SamplesView : public QWidget {
public:
    struct Shown {
        std::string runId;
        Evaluation last;
        Samples samples;
        int slot = 0;
    };

    explicit SamplesView(QWidget* parent = nullptr);

    RunPicker& picker() const { return *picker_; }
    void setShown(const Shown& shown);

private:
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
