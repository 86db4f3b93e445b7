#pragma once

#include <QTabWidget>

#include "models/run_files.h"
#include "pages/details_pane.h"
#include "pages/output_panel.h"
#include "pages/run_tree_view.h"

namespace gfnprof::ui {

/// The tree of runs with what can be done to them, the log, and the output of scripts.
class RunsPanel : public QTabWidget {
    Q_OBJECT

public:
    RunsPanel(RunFeed& feed, RunFiles& files, const Library& library, QWidget* parent = nullptr);

    void showOutputOf(const std::string& id);

Q_SIGNALS:
    void rerunRequested(const gfnprof::ui::RunSnapshot& runs);
    void resumeRequested(const gfnprof::ui::RunSnapshot& runs);
    void sendRequested(const gfnprof::ui::RunSnapshot& runs);
    /// The sweeps have been ticked.
    void sweepComparisonRequested();

private:
    QWidget* buildCorner();
    void addActions();
    void followSelection();
    void compareSweeps();

    RunTreeModel* model_;
    RunFiles* files_;
    RunTreeView* tree_;
    DetailsPane* details_;
    OutputPanel* output_;
    QList<QAction*> ofSelection_;
    QAction* compare_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* showsDetails_ = nullptr;
};

}  // namespace gfnprof::ui
