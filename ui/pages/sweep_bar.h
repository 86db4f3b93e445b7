#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include "models/run_list_model.h"
#include "pages/window_menus.h"
#include "runner/runner.h"
#include "sweep/progress.h"

namespace gfnprof::ui {

/// Runs the window's sweeps, and shows in the status bar how far they are.
class SweepBar : public QWidget {
    Q_OBJECT

public:
    SweepBar(std::unique_ptr<Backend> backend, const Library& library, RunListModel& runs, const WindowMenus& menus);

    /// Does nothing while one is running.
    void start(std::vector<config::Case> cases);
    bool isRunning() const { return runner_.isRunning(); }
    const Backend& backend() const { return runner_.backend(); }
    Trackers& trackers() { return runner_.trackers(); }
    /// The ids of the last sweep's runs that failed.
    const std::vector<std::string>& failedIds() const { return failedIds_; }
    void showStatus(const QString& message) { status_->setText(message); }

Q_SIGNALS:
    void runningChanged();
    void caseFailed(const QString& message);

private:
    void receive(const std::vector<Event>& events);
    void tick();
    void showRunning();

    RunListModel* runs_;
    const WindowMenus* menus_;
    Runner runner_;
    Progress progress_;
    QTimer ticker_;
    std::string currentId_;
    std::vector<std::string> failedIds_;
    QLabel* status_;
    QProgressBar* bar_;
    QLabel* stage_;
    std::vector<QToolButton*> buttons_;
};

}  // namespace gfnprof::ui
