#include "pages/training_page.h"

#include <QGridLayout>
#include <cmath>

#include "base/text.h"

namespace gfnprof::ui {

TrainingPage::TrainingPage(const RunListModel& model, QWidget* parent)
    : Page(model, parent),
      legend_(new LegendBar),
      againstSeconds_(new QCheckBox("Against seconds")),
      logZ_(new QualityChart(QualityChart::Kind::LogZ)),
      l1_(new QualityChart(QualityChart::Kind::L1)),
      picker_(new RunPicker),
      state_(plainLabel()),
      learned_(new DistributionChart(DistributionChart::Side::Learned)),
      target_(new DistributionChart(DistributionChart::Side::Target)),
      rollouts_(new RolloutView),
      learnedTitle_(plainLabel({}, true)),
      targetTitle_(plainLabel({}, true)) {
    logZ_->setAccessibleName("Chart of log Z");
    l1_->setAccessibleName("Chart of L1");
    learned_->setObjectName("learned distribution");
    learned_->setAccessibleName("The learned distribution");
    target_->setAccessibleName("The true distribution");
    rollouts_->setAccessibleName("Sampled trajectories");
    state_->setObjectName("training state");
    connect(picker_, &QComboBox::activated, this, &TrainingPage::redraw);
    connect(againstSeconds_, &QCheckBox::toggled, this, [this](bool seconds) {
        for (QualityChart* chart : {logZ_, l1_}) {
            chart->setAgainstSeconds(seconds);
            chart->resetView();
        }
    });

    auto* key = new QHBoxLayout;
    key->addWidget(legend_, 1);
    key->addWidget(againstSeconds_);
    auto* curves = new QHBoxLayout;
    curves->addWidget(logZ_, 1);
    curves->addWidget(l1_, 1);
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

    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 8, 12, 4);
    column->addLayout(key);
    column->addLayout(curves, 2);
    column->addLayout(heading);
    column->addLayout(pictures, 3);
}

QString TrainingPage::setRuns(const ShownRuns& runs) {
    ShownRuns evaluated = runs;
    std::erase_if(evaluated, [](const ShownRun& shown) { return shown.run->evaluations.empty(); });
    legend_->setRuns(evaluated);
    logZ_->setRuns(evaluated);
    l1_->setRuns(evaluated);
    picker_->setRuns(evaluated);
    return evaluated.empty() ? "No ticked run has been evaluated. Run a case to see what it learns." : "";
}

void TrainingPage::redraw() {
    logZ_->refresh();
    l1_->refresh();
    redrawSamples();
}

void TrainingPage::redrawSamples() {
    const ShownRun* shown = picker_->current();
    if (shown == nullptr) return;
    const Run& run = *shown->run;
    const Evaluation& last = run.evaluations.back();
    const Samples none;
    const Samples& samples = run.samples.empty() ? none : run.samples.back();
    QString state = QString("After %1 iterations: log Z %2").arg(qt(text::grouped(last.iteration)), number(last.logZ));
    if (!std::isnan(last.logZTrue)) state += " (true " + number(last.logZTrue) + ")";
    if (!std::isnan(last.l1)) state += ", L1 " + number(last.l1);
    if (samples.iteration != last.iteration)
        state += ". Below: after " + qt(text::grouped(samples.iteration)) + " iterations";
    state_->setText(state + ".");

    const QString key = qt(run.id) + QString(" %1 %2").arg(run.samples.size()).arg(shown->slot);
    if (std::exchange(drawn_, key) == key) return;
    for (DistributionChart* chart : {learned_, target_}) {
        chart->setDistribution(samples.distribution, shown->slot);
        chart->resetView();
    }
    learnedTitle_->setText(learned_->title());
    targetTitle_->setText(target_->title());
    rollouts_->setSamples(samples, shown->slot);
    rollouts_->resetView();
}

}  // namespace gfnprof::ui
