#include "pages/samples_view.h"

#include <QGridLayout>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace gfnprof::ui {

SamplesView::SamplesView(QWidget* parent)
    : QWidget(parent),
      picker_(new RunPicker),
      state_(plainLabel()),
      learned_(new DistributionChart(DistributionChart::Side::Learned)),
      target_(new DistributionChart(DistributionChart::Side::Target)),
      rollouts_(new RolloutView),
      learnedTitle_(plainLabel({}, true)),
      targetTitle_(plainLabel({}, true)) {
    learned_->setObjectName("learned distribution");
    learned_->setAccessibleName("The learned distribution");
    target_->setAccessibleName("The true distribution");
    rollouts_->setAccessibleName("Sampled trajectories");
    state_->setObjectName("training state");

    auto* heading = new QHBoxLayout;
    heading->addWidget(picker_);
    heading->addWidget(state_, 1);
    auto* pictures = new QGridLayout;
    pictures->setVerticalSpacing(0);
    pictures->setRowStretch(1, 1);
    int place = 0;
    for (const auto& [title, chart] :
         std::initializer_list<std::pair<QLabel*, Plot*>>{{learnedTitle_, learned_},
                                                          {targetTitle_, target_},
                                                          {plainLabel("Sampled trajectories", true), rollouts_}}) {
        title->setAlignment(Qt::AlignHCenter);
        title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        pictures->addWidget(title, 0, place);
        pictures->addWidget(chart, 1, place);
        pictures->setColumnStretch(place++, 1);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(heading);
    column->addLayout(pictures, 1);
}

void SamplesView::setShown(const Shown& shown) {
    const Evaluation& last = shown.last;
    QString state = QString("After %1 iterations: log Z %2").arg(qt(text::grouped(last.iteration)), number(last.logZ));
    if (!std::isnan(last.logZTrue)) state += " (true " + number(last.logZTrue) + ")";
    if (!std::isnan(last.l1)) state += ", L1 " + number(last.l1);
    if (shown.samples.iteration != last.iteration)
        state += ". Below: after " + qt(text::grouped(shown.samples.iteration)) + " iterations";
    state_->setText(state + ".");

    const QString key = qt(shown.runId) + QString(" %1 %2").arg(shown.samples.iteration).arg(shown.slot);
    if (std::exchange(drawn_, key) == key) return;
    for (DistributionChart* chart : {learned_, target_}) {
        chart->setDistribution(shown.samples.distribution, shown.slot);
        chart->resetView();
    }
    learnedTitle_->setText(learned_->title());
    targetTitle_->setText(target_->title());
    rollouts_->setSamples(shown.samples, shown.slot);
    rollouts_->resetView();
}

}  // namespace gfnprof::ui
