#pragma once

#include <QTabWidget>

#include "models/run_files.h"
#include "pages/item_views.h"
#include "pages/output_panel.h"

namespace gfnprof::ui {

/// The list of runs with what can be done to them, the log, and the output of scripts.
class RunsPanel : public QTabWidget {
    Q_OBJECT

public:
    RunsPanel(RunListModel& model, RunFiles& files, const Library& library, QWidget* parent = nullptr);

    void showOutputOf(const std::string& id);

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
    OutputPanel* output_;
    QAction* undo_ = nullptr;
};

}  // namespace gfnprof::ui
