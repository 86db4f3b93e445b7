#include "pages/sweep_bar.h"

#include <QHBoxLayout>
#include <utility>

#include "base/text.h"
#include "models/shown_run.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

SweepBar::SweepBar(Runner& runner, const WindowMenus& menus)
    : runner_(&runner), menus_(&menus), status_(plainLabel("Ready")), bar_(new QProgressBar), stage_(plainLabel()) {
    status_->setObjectName("status");
    stage_->setObjectName("stage");
    bar_->setRange(0, 1000);
    bar_->setTextVisible(false);
    bar_->setFixedSize(180, 10);
    bar_->setAccessibleName("Progress of the case");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 0, 0, 0);
    row->addWidget(status_);
    row->addWidget(bar_);
    row->addWidget(stage_, 1);
    for (QAction* action : {menus.stop, menus.pause, menus.skip, menus.rerunFailed}) {
        QToolButton* button = buttons_.emplace_back(new QToolButton);
        button->setDefaultAction(action);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setAutoRaise(true);
        row->addWidget(button);
    }
    setMinimumHeight(buttons_.front()->sizeHint().height());

    connect(&ticker_, &QTimer::timeout, this, &SweepBar::tick);
    ticker_.start(200);
}

void SweepBar::setRunning(bool running) {
    if (std::exchange(running_, running) && !running) showStatus(qt(runner_->progress().outcomeText()));
    for (QToolButton* button : buttons_) button->setVisible(button->isEnabled());
    buttons_.front()->setVisible(running && hasStop_);
    bar_->setVisible(running);
    tick();
}

void SweepBar::setHasStop(bool hasStop) {
    hasStop_ = hasStop;
    setRunning(running_);
}

void SweepBar::showStatus(const QString& message) {
    runsBeingSent_ = 0;
    status_->setText(message);
}

void SweepBar::showSending(std::int64_t runs) {
    showStatus(qt("Sending " + text::counted(runs, "run") + "…"));
    runsBeingSent_ = runs;
    earlierFailures_ = runner_->trackers().failures();
}

void SweepBar::tick() {
    if (runsBeingSent_ > 0 && !runner_->trackers().isBusy()) {
        showStatus(runner_->trackers().failures() > earlierFailures_
                       ? "Not all was sent. The log says why."
                       : qt("Sent " + text::counted(runsBeingSent_, "run")));
    }
    if (!running_) {
        stage_->setText(runner_->trackers().isBusy() && runsBeingSent_ == 0 ? "sending to the trackers" : "");
        return;
    }
    const Progress progress = runner_->progress();
    status_->setText(oneLine(progress.caseText()));
    bar_->setValue(static_cast<int>(1000 * progress.fraction()));
    stage_->setText(menus_->pause->isChecked() ? "paused" : qt(progress.stageText()));
}

}  // namespace gfnprof::ui
