#include "pages/run_tree_view.h"

#include <QHeaderView>
#include <algorithm>
#include <set>
#include <utility>

namespace gfnprof::ui {
namespace {

/// Unfolding more sweeps than this at once would only bury the others.
constexpr int kMostUnfolded = 20;

}  // namespace

RunTreeView::RunTreeView(RunTreeModel& model, QWidget* parent) : TreeView(model, "runs", parent), model_(&model) {
    setTextElideMode(Qt::ElideRight);
    setIndentation(16);
    setAllColumnsShowFocus(true);
    // Fixed widths, since fitting the contents would look at the rows again at each update of a live run.
    for (const auto& [column, sample] : std::initializer_list<std::pair<int, const char*>>{
             {RunNode::Name, "0000000 torchgfn · HyperGrid · TB · eager"},
             {RunNode::State, "0 running, 00 completed"},
             {RunNode::MedianMs, "Median ms"},
             {RunNode::Verdict, "00.000×, inconclusive"},
             {RunNode::Started, "0000-00-00 00:00"}}) {
        header()->resizeSection(column, fontMetrics().horizontalAdvance(sample) + 18);
    }
    header()->setSectionResizeMode(RunNode::Options, QHeaderView::Stretch);
    // The numbers come last, so that no text follows one closely.
    header()->moveSection(RunNode::Options, 1);
    header()->moveSection(RunNode::Started, 2);
    header()->setSortIndicator(RunNode::Started, Qt::DescendingOrder);
    setSortingEnabled(true);
    connect(model_, &RunTreeModel::selectionChanged, this, &RunTreeView::unfoldTicked);
    connect(model_, &RunTreeModel::treeChanged, this, &RunTreeView::unfoldFound);
}

void RunTreeView::resizeEvent(QResizeEvent* event) {
    // The details, which take this room, have the same.
    const int letters = viewport()->width() / fontMetrics().averageCharWidth();
    setColumnHidden(RunNode::Started, letters < 140);
    setColumnHidden(RunNode::Options, letters < 120);
    header()->setSectionResizeMode(RunNode::Name, letters < 120 ? QHeaderView::Stretch : QHeaderView::Interactive);
    TreeView::resizeEvent(event);
}

RunSnapshot RunTreeView::selectedRuns() const {
    RunSnapshot selected;
    std::unordered_set<const Run*> seen;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); range.isValid() && row <= range.bottom(); ++row) {
            for (const std::shared_ptr<const Run>& run :
                 model_->nodeAt(model_->index(row, 0, range.parent())).runs.runs) {
                if (seen.insert(run.get()).second) selected.runs.push_back(run);
            }
        }
    }
    std::ranges::stable_sort(selected.runs, {}, &Run::started);
    return selected;
}

void RunTreeView::unfoldTicked() {
    viewport()->update();  // The colours of the cases may have changed.
    std::vector<QModelIndex> fresh;
    for (int row = 0; row < model_->rowCount(); ++row) {
        const QModelIndex sweep = model_->index(row, 0);
        if (sweep.data(Qt::CheckStateRole) != Qt::Unchecked && unfolded_.insert(model_->nodeAt(sweep).key).second)
            fresh.push_back(sweep);
    }
    // A user who is ticking or selecting rows must not have them move away.
    if (fresh.size() == 1 && (!underMouse() || fresh.front().row() + 1 == model_->rowCount())) expand(fresh.front());
}

void RunTreeView::unfoldFound() {
    const QString& search = model_->tree().search;
    if (std::exchange(search_, search) == search || search.trimmed().isEmpty()) return;
    for (int row = 0; row < std::min(model_->rowCount(), kMostUnfolded); ++row) expand(model_->index(row, 0));
    scrollToTop();
}

}  // namespace gfnprof::ui
