#pragma once

#include <QTabWidget>

#include "models/run_files.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// The list of runs with what can be done to them, and the log.
class RunsPanel : public QTabWidget {
    Q_OBJECT

public:
    RunsPanel(RunListModel& model, RunFiles& files, QWidget* parent = nullptr);

Q_SIGNALS:
    void rerunRequested(const std::vector<const gfnprof::Run*>& runs);
    void resumeRequested(const std::vector<const gfnprof::Run*>& runs);
    void sendRequested(const std::vector<const gfnprof::Run*>& runs);

private:
    QWidget* buildCorner();
    void addActions();
    /// Oldest first.
    std::vector<const Run*> selected() const;
    void edit();

    RunListModel* model_;
    RunFiles* files_;
    TableView* table_;
    QAction* undo_ = nullptr;
};

}  // namespace gfnprof::ui
