#include "pages/sweep_bar.h"

#include <QElapsedTimer>
#include <QHBoxLayout>
#include <algorithm>
#include <utility>

#include "pages/widgets.h"

namespace gfnprof::ui {

SweepBar::SweepBar(std::unique_ptr<Backend> backend, const Library& library, RunListModel& runs,
                   const WindowMenus& menus)
    : runs_(&runs),
      menus_(&menus),
      runner_(std::move(backend), library),
      status_(plainLabel("Ready")),
      bar_(new QProgressBar),
      stage_(plainLabel()) {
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
    for (QAction* action : {menus.pause, menus.skip, menus.rerunFailed}) {
        QToolButton* button = buttons_.emplace_back(new QToolButton);
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        row->addWidget(button);
    }
    setMinimumHeight(buttons_.front()->sizeHint().height());

    connect(&runner_, &Runner::eventsArrived, this, &SweepBar::receive);
    connect(&runner_, &Runner::finished, this, [this] {
        status_->setText(qt(progress_.outcomeText()));
        stage_->clear();
        showRunning();
    });
    connect(menus.stop, &QAction::triggered, &runner_, &Runner::stop);
    connect(menus.pause, &QAction::toggled, &runner_, &Runner::setPaused);
    connect(menus.skip, &QAction::triggered, this, [this] {
        runner_.skip();
        menus_->pause->setChecked(false);
    });
    connect(&ticker_, &QTimer::timeout, this, &SweepBar::tick);
    ticker_.start(200);
    showRunning();
}

void SweepBar::start(std::vector<config::Case> cases) {
    if (isRunning() || cases.empty()) return;
    for (config::Case& each : cases) each.settings.set(opt::interface, "window");
    progress_ = Progress(cases.size());
    failedIds_.clear();
    runner_.start(std::move(cases));
    tick();
    showRunning();
}

void SweepBar::showRunning() {
    menus_->pause->setChecked(false);
    for (QAction* action : {menus_->stop, menus_->pause, menus_->skip}) action->setEnabled(isRunning());
    menus_->rerunFailed->setEnabled(!isRunning() && !failedIds_.empty());
    for (QToolButton* button : buttons_) button->setVisible(button->isEnabled());
    bar_->setVisible(isRunning());
    Q_EMIT runningChanged();
}

void SweepBar::receive(const std::vector<Event>& events) {
    for (const Event& event : events) {
        progress_.apply(event);
        if (const auto* started = std::get_if<Started>(&event)) currentId_ = started->id;
        const auto* finished = std::get_if<Finished>(&event);
        if (finished == nullptr || finished->status != Status::Failed) continue;
        failedIds_.push_back(currentId_);
        Q_EMIT caseFailed(qt("In " + progress_.caseText() + ": " + finished->reason));
    }
    runs_->apply(events);
}

void SweepBar::tick() {
    QElapsedTimer cost;
    cost.start();
    runs_->summarizeLive();
    ticker_.setInterval(static_cast<int>(std::clamp<qint64>(50 * cost.elapsed(), 200, 1000)));
    if (!isRunning()) {
        stage_->setText(runner_.trackers().isBusy() ? "sending to the trackers" : "");
        return;
    }
    status_->setText(qt(progress_.caseText()));
    bar_->setValue(static_cast<int>(1000 * progress_.fraction()));
    stage_->setText(menus_->pause->isChecked() ? "paused; a case in a child process first runs to its end"
                                               : qt(progress_.stageText()));
}

}  // namespace gfnprof::ui
