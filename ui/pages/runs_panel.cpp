#include "pages/runs_panel.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QToolButton>
#include <algorithm>

#include "pages/log_panel.h"
#include "pages/notes_dialog.h"

namespace gfnprof::ui {

RunsPanel::RunsPanel(RunListModel& model, RunFiles& files, const Library& library, QWidget* parent)
    : QTabWidget(parent),
      model_(&model),
      files_(&files),
      table_(new TableView(model, "runs")),
      output_(new OutputPanel(library)) {
    table_->sortByColumn(RunListModel::Time, Qt::DescendingOrder);
    table_->filterField()->setPlaceholderText("Search names, options, #tags");
    QHeaderView* header = table_->horizontalHeader();
    // Fixed widths, since fitting the contents would look at the rows again at each update of a live run.
    for (const auto& [column, sample] : std::initializer_list<std::pair<int, const char*>>{
             {RunListModel::Name, "0000 torchgfn · HyperGrid · TB · estimators"},
             {RunListModel::Device, "CUDA:0"},
             {RunListModel::MedianMs, "Median ms"},
             {RunListModel::Speedup, "vs eager"},
             {RunListModel::Transitions, "Transitions"},
             {RunListModel::Time, "0000-00-00 00:00"}}) {
        header->resizeSection(column, fontMetrics().horizontalAdvance(sample) + 22);
    }
    header->setSectionResizeMode(RunListModel::State, QHeaderView::Stretch);
    header->setSectionResizeMode(RunListModel::Options, QHeaderView::Stretch);
    header->setMinimumSectionSize(60);
    addActions();

    setDocumentMode(true);
    addTab(table_, "Runs");
    addTab(new LogPanel, "Log");
    setTabVisible(addTab(output_, "Output"), false);
    connect(model_, &RunListModel::selectionChanged, this,
            [this] { setTabVisible(indexOf(output_), output_->setRuns(model_->ticked())); });
    setCornerWidget(buildCorner());
    connect(this, &QTabWidget::currentChanged, this, [this](int tab) { cornerWidget()->setEnabled(tab == 0); });
}

void RunsPanel::showOutputOf(const std::string& id) {
    output_->pick(id);
    if (isTabVisible(indexOf(output_))) setCurrentWidget(output_);
}

void RunsPanel::addActions() {
    const auto add = [this](const QString& name, const QString& text, const QKeySequence& shortcut, auto handler) {
        QAction* action = table_->addAction(text, shortcut);
        action->setObjectName(name);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, std::move(handler));
        return action;
    };
    const auto selectedIds = [this] {
        std::vector<std::string> ids;
        for (const Run* run : selected()) ids.push_back(run->id);
        return ids;
    };
    const QList<QAction*> ofSelection{
        add("tick selected", "&Tick Only These", {}, [this, selectedIds] { model_->tickOnly(selectedIds()); }),
        add("edit runs", "&Name, Tags and Note…", Qt::Key_F2, [this] { edit(); }),
        add("rerun", "&Run Again", {}, [this] { Q_EMIT rerunRequested(selected()); }),
        add("resume", "Resu&me", {}, [this] { Q_EMIT resumeRequested(selected()); }),
        add("send", "&Send to Trackers", {}, [this] { Q_EMIT sendRequested(selected()); }),
        add("delete runs", "&Delete", QKeySequence::Delete,
            [this, selectedIds] { files_->deleteRuns(selectedIds()); })};
    undo_ = add("undo delete", "&Undo Delete", QKeySequence::Undo, [this] { files_->undoDelete(); });
    undo_->setShortcutContext(Qt::WindowShortcut);
    undo_->setVisible(false);
    connect(files_, &RunFiles::canUndoChanged, undo_, &QAction::setVisible);
    const auto enable = [this, ofSelection] {
        for (QAction* action : ofSelection) action->setEnabled(table_->selectionModel()->hasSelection());
    };
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, enable);
    enable();
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
}

QWidget* RunsPanel::buildCorner() {
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 4, 1);
    const auto addButton = [row](const QString& text) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setAutoRaise(true);
        row->addWidget(button);
        return button;
    };
    QToolButton* undo = addButton("Undo delete");
    undo->hide();
    connect(undo, &QToolButton::clicked, undo_, &QAction::trigger);
    connect(files_, &RunFiles::canUndoChanged, undo, &QWidget::setVisible);
    QToolButton* more = addButton("Selected  ");
    more->setMenu(new QMenu(more));
    more->menu()->addActions(table_->actions());
    more->setPopupMode(QToolButton::InstantPopup);
    QToolButton* tickSweep = addButton("Tick sweep");
    tickSweep->setObjectName("tick sweep");
    tickSweep->setToolTip("Tick all runs that were started together with the selected one, or else the first one");
    connect(tickSweep, &QToolButton::clicked, this, [this] {
        const QModelIndex chosen = table_->selectionModel()->selectedRows().value(0, table_->proxy()->index(0, 0));
        if (chosen.isValid()) model_->tickSweepOf(table_->proxy()->mapToSource(chosen).row());
    });
    connect(addButton("Untick all"), &QToolButton::clicked, model_, &RunListModel::untickAll);
    row->addWidget(table_->filterField());
    return corner;
}

std::vector<const Run*> RunsPanel::selected() const {
    std::vector<const Run*> runs;
    for (const QModelIndex& index : table_->selectionModel()->selectedRows())
        runs.push_back(&model_->runAt(table_->proxy()->mapToSource(index).row()));
    std::ranges::stable_sort(runs, {}, &Run::started);
    return runs;
}

void RunsPanel::edit() {
    askForNotes(*this, selected(), [this](const std::string& id, const Notes& notes) { files_->setNotes(id, notes); });
}

}  // namespace gfnprof::ui
