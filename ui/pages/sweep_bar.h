#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include "pages/window_menus.h"
#include "runner/runner.h"

namespace gfnprof::ui {

/// Shows in the status bar how far the window's sweep is.
class SweepBar : public QWidget {
public:
    SweepBar(Runner& runner, const WindowMenus& menus);

    /// Shows the sweep's progress or its outcome, and the buttons whose actions are enabled.
    void setRunning(bool running);
    void showStatus(const QString& message);
    /// Says that these runs are being sent to the trackers, and later how that went.
    void showSending(std::int64_t runs);
    /// The form has the button otherwise.
    void setHasStop(bool hasStop);

private:
    void tick();

    Runner* runner_;
    const WindowMenus* menus_;
    bool running_ = false;
    bool hasStop_ = false;
    std::int64_t runsBeingSent_ = 0;
    std::int64_t earlierFailures_ = 0;
    QTimer ticker_;
    QLabel* status_;
    QProgressBar* bar_;
    QLabel* stage_;
    std::vector<QToolButton*> buttons_;
};

}  // namespace gfnprof::ui
