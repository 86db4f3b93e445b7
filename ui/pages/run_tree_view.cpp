#include "pages/run_tree_view.h"

#include <QHeaderView>
#include <QPainter>
#include <algorithm>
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
    for (const auto& [column, sample] :
         std::initializer_list<std::pair<int, const char*>>{{RunNode::State, "0 running, 00 completed"},
                                                            {RunNode::MedianMs, "Median ms"},
                                                            {RunNode::Verdict, "00.000×, inconclusive"},
                                                            {RunNode::Started, "0000-00-00 00:00"}}) {
        header()->resizeSection(column, fontMetrics().horizontalAdvance(sample) + 18);
    }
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
    int room = viewport()->width();
    for (const int column : {RunNode::State, RunNode::MedianMs, RunNode::Verdict, RunNode::Started})
        room -= columnWidth(column);
    const int forName = isColumnHidden(RunNode::Options) ? room : room * 57 / 100;
    setColumnWidth(RunNode::Name, std::max(forName, 30 * fontMetrics().averageCharWidth()));
    setColumnWidth(RunNode::Options, std::max(room - forName, 60));
    TreeView::resizeEvent(event);
}

void RunTreeView::paintEvent(QPaintEvent* event) {
    TreeView::paintEvent(event);
    if (model_->rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(
        viewport()->rect(), Qt::AlignCenter,
        model_->tree().byKey.empty() ? "The library has no runs yet." : "No run has all the words of the search.");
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
