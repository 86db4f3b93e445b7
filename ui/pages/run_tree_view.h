#pragma once

#include <unordered_set>

#include "models/run_tree_model.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// Shows the tree of runs. It unfolds a sweep when that is first ticked, and those that a search has found.
class RunTreeView : public TreeView {
public:
    explicit RunTreeView(RunTreeModel& model, QWidget* parent = nullptr);

    /// Gives the runs of the selected rows, each once and the oldest first.
    RunSnapshot selectedRuns() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void unfoldTicked();
    void unfoldFound();

    RunTreeModel* model_;
    std::unordered_set<std::string> unfolded_;
    QString search_;
};

}  // namespace gfnprof::ui
