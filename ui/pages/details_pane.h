#pragma once

#include <QTextBrowser>

#include "models/run_feed.h"

namespace gfnprof::ui {

/// Shows the command, the options and the machine of some runs.
class DetailsPane : public QTextBrowser {
public:
    explicit DetailsPane(RunFeed& feed, QWidget* parent = nullptr);
    void setRuns(const RunSnapshot& runs);

private:
    RunFeed* feed_;
    QString html_;
};

}  // namespace gfnprof::ui
