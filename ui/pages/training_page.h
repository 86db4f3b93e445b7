#pragma once

#include <QCheckBox>
#include <QTabBar>

#include "pages/figure_view.h"
#include "pages/page.h"
#include "pages/samples_view.h"

namespace gfnprof::ui {

/// Does it still learn? One group has its quality, its log Z and its samples at once, and several have a tab for each.
class TrainingPage : public SelectionPage {
public:
    explicit TrainingPage(RunFeed& feed, QWidget* parent = nullptr);
    figure::Request figureRequest() const override;

protected:
    Work prepare() override;

private:
    enum Tab : std::uint8_t { QualityTab, LogZTab, SamplesTab };

    void arrange(bool hasGroups);

    QTabBar* shown_;
    QCheckBox* byIteration_;
    QWidget* curves_;
    FigureView* quality_;
    FigureView* logZ_;
    SamplesView* samples_;
};

}  // namespace gfnprof::ui
