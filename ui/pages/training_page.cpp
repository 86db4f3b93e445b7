#include "pages/training_page.h"

#include <algorithm>
#include <cmath>

namespace gfnprof::ui {
namespace {

constexpr const char* kNotEvaluated = "No ticked run has been evaluated. Run a case to see what it learns.";

/// Leaves out the legend and the key that the figure of quality already has.
figure::Figure besideQuality(figure::Figure logZ) {
    if (logZ.panels.empty()) return logZ;
    logZ.legend.clear();
    logZ.key = std::isnan(logZ.panels.front().reference) ? " " : "Dashed: the true log Z.";
    return logZ;
}

}  // namespace

TrainingPage::TrainingPage(RunFeed& feed, QWidget* parent)
    : SelectionPage(feed, "docs/window.md#training", parent),
      shown_(tabBar("training view", {"Quality", "log Z", "Samples"})),
      byIteration_(new QCheckBox("By iteration")),
      curves_(new QWidget),
      quality_(new FigureView("quality chart", "Chart of quality")),
      logZ_(new FigureView("log Z chart", "Chart of log Z")),
      samples_(new SamplesView) {
    setAdvice(kNotEvaluated);
    byIteration_->setObjectName("by iteration");
    byIteration_->setToolTip("In place of seconds of training");
    connect(shown_, &QTabBar::currentChanged, this, [this] { arrange(true); });
    connect(byIteration_, &QCheckBox::toggled, this, [this] { renew(); });
    connect(&samples_->picker(), &QComboBox::activated, this, [this] { renew(); });
    auto* curves = new QHBoxLayout(curves_);
    curves->setContentsMargins({});
    for (FigureView* view : {quality_, logZ_}) {
        curves->addWidget(view, 1);
        connect(view, &FigureView::viewChanged, this, [this] { renew(); });
    }
    auto* heading = new QHBoxLayout;
    heading->addWidget(shown_);
    heading->addStretch();
    heading->addWidget(byIteration_);
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 6, 12, 4);
    column->addLayout(heading);
    column->addWidget(curves_, 4);
    column->addWidget(samples_, 5);
}

figure::Request TrainingPage::figureRequest() const {
    return {.kind = quality_->isHidden() && !logZ_->isHidden() ? figure::Kind::LogZ : figure::Kind::Quality,
            .byIteration = byIteration_->isChecked()};
}

void TrainingPage::arrange(bool hasGroups) {
    const auto shows = [&](Tab tab) { return !hasGroups || shown_->currentIndex() == tab; };
    shown_->setVisible(hasGroups);
    quality_->setVisible(shows(QualityTab));
    logZ_->setVisible(shows(LogZTab));
    samples_->setVisible(shows(SamplesTab));
    for (QWidget* part : std::initializer_list<QWidget*>{curves_, byIteration_})
        part->setVisible(shows(QualityTab) || shows(LogZTab));
}

SelectionPage::Work TrainingPage::prepare() {
    const auto requestFor = [this](const FigureView& view, figure::Kind kind) {
        return view.inView({.kind = kind, .byIteration = byIteration_->isChecked()});
    };
    return [this, quality = requestFor(*quality_, figure::Kind::Quality), logZ = requestFor(*logZ_, figure::Kind::LogZ),
            picked = samples_->picker().pickedId()](Selection& selection) -> Completion {
        compare::Runs evaluated = selection.runs();
        std::erase_if(evaluated, [](const Run* run) { return run->evaluations.empty(); });
        if (evaluated.empty()) return [this] { setAdvice(kNotEvaluated); };
        const auto found = std::ranges::find(evaluated, picked, &Run::id);
        const Run& run = found != evaluated.end() ? **found : *evaluated.back();
        std::unordered_set<std::string> ids;
        for (const Run* each : evaluated) ids.insert(each->id);
        const SamplesView::Shown shown{run.id, run.evaluations.back(),
                                       run.samples.empty() ? Samples() : run.samples.back(),
                                       selection.facets().slotOf(run).value_or(0)};
        return [this, ids, shown, hasGroups = selection.facets().all().size() > 1,
                qualityFigure = selection.figure(quality), logZFigure = selection.figure(logZ)] {
            ShownRuns runs = feed().model().ticked();
            std::erase_if(runs, [&](const ShownRun& each) { return !ids.contains(each.run->id); });
            setAdvice({});
            arrange(hasGroups);
            quality_->setFigure(qualityFigure);
            logZ_->setFigure(hasGroups ? logZFigure : besideQuality(logZFigure));
            samples_->picker().setRuns(std::move(runs));
            samples_->setShown(shown);
        };
    };
}

}  // namespace gfnprof::ui
