#include "pages/runs_panel.h"

#include <QHBoxLayout>
#include <QMenu>
#include <QShortcut>
#include <QSplitter>
#include <QToolButton>
#include <algorithm>

#include "pages/log_panel.h"
#include "pages/notes_dialog.h"

namespace gfnprof::ui {
namespace {

/// Counts the sweeps that have any of these runs.
std::ptrdiff_t sweepsAmong(const RunTree& tree, const std::unordered_set<std::string>& ids) {
    return std::ranges::count_if(tree.byKey, [&](const auto& entry) {
        return std::ranges::any_of(entry.second->runs.runs, [&](const auto& run) { return ids.contains(run->id); });
    });
}

}  // namespace

RunsPanel::RunsPanel(RunFeed& feed, RunFiles& files, const Library& library, QWidget* parent)
    : QTabWidget(parent),
      model_(&feed.model()),
      files_(&files),
      tree_(new RunTreeView(*model_)),
      details_(new DetailsPane(feed)),
      output_(new OutputPanel(library)) {
    addActions();
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(tree_);
    splitter->addWidget(details_);
    splitter->setSizes({710, 300});

    setDocumentMode(true);
    addTab(splitter, "Runs");
    addTab(new LogPanel, "Log");
    setTabVisible(addTab(output_, "Output"), false);
    setCornerWidget(buildCorner());
    connect(this, &QTabWidget::currentChanged, this, [this](int tab) { cornerWidget()->setEnabled(tab == 0); });
    connect(model_, &RunTreeModel::selectionChanged, this,
            [this] { setTabVisible(indexOf(output_), output_->setRuns(model_->ticked())); });
    connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &RunsPanel::followSelection);
    connect(model_, &RunTreeModel::treeChanged, this, &RunsPanel::followSelection);
    connect(model_, &RunTreeModel::ticksChanged, this, &RunsPanel::followSelection);
    followSelection();
}

void RunsPanel::showOutputOf(const std::string& id) {
    output_->pick(id);
    if (isTabVisible(indexOf(output_))) setCurrentWidget(output_);
}

void RunsPanel::followSelection() {
    const RunSnapshot selected = tree_->selectedRuns();
    for (QAction* action : ofSelection_) action->setEnabled(!selected.runs.empty());
    std::unordered_set<std::string> ids = model_->ticks().ids();
    for (const std::shared_ptr<const Run>& run : selected.runs) ids.insert(run->id);
    compare_->setEnabled(sweepsAmong(model_->tree(), ids) > 1);
    details_->setVisible(!selected.runs.empty() && showsDetails_->isChecked());
    if (!details_->isHidden()) details_->setRuns(selected);
}

void RunsPanel::compareSweeps() {
    const std::vector<std::string> ids = tree_->selectedRuns().ids();
    if (sweepsAmong(model_->tree(), {ids.begin(), ids.end()}) > 1) {
        model_->tickOnly(ids);
    } else if (sweepsAmong(model_->tree(), model_->ticks().ids()) < 2) {
        model_->tickAlso(ids);
    }
    Q_EMIT sweepComparisonRequested();
}

void RunsPanel::addActions() {
    const auto add = [this](const QString& name, const QString& text, const QKeySequence& shortcut, auto handler) {
        QAction* action = tree_->addAction(text, shortcut);
        action->setObjectName(name);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, std::move(handler));
        return action;
    };
    const auto edit = [this] {
        const QModelIndexList rows = tree_->selectionModel()->selectedRows();
        const bool isSweep = rows.size() == 1 && !rows.front().parent().isValid() && model_->tree().search.isEmpty();
        askForNotes(*this, tree_->selectedRuns().pointers(), isSweep,
                    [this](const std::string& id, const Notes& notes) { files_->setNotes(id, notes); });
    };
    ofSelection_ = {add("tick selected", "&Tick Only These", Qt::Key_Return,
                        [this] { model_->tickOnly(tree_->selectedRuns().ids()); }),
                    add("edit runs", "&Name, Tags and Note…", Qt::Key_F2, edit),
                    add("rerun", "&Run Again", {}, [this] { Q_EMIT rerunRequested(tree_->selectedRuns()); }),
                    add("resume", "Resu&me", {}, [this] { Q_EMIT resumeRequested(tree_->selectedRuns()); }),
                    add("send", "&Send to Trackers", {}, [this] { Q_EMIT sendRequested(tree_->selectedRuns()); }),
                    add("delete runs", "&Delete", QKeySequence::Delete,
                        [this] { files_->deleteRuns(tree_->selectedRuns().ids()); })};
    undo_ = add("undo delete", "&Undo Delete", QKeySequence::Undo, [this] { files_->undoDelete(); });
    undo_->setShortcutContext(Qt::WindowShortcut);
    undo_->setVisible(false);
    connect(files_, &RunFiles::canUndoChanged, undo_, &QAction::setVisible);
    compare_ = add("compare sweeps", "&Compare Sweeps", {}, [this] { compareSweeps(); });
    compare_->setIcon(iconOf(Icon::Compare));
    compare_->setIconText("Compare sweeps");
    compare_->setToolTip("Select or tick two sweeps, and this sets each case against the same one of the older");
    showsDetails_ = add("show details", "Show D&etails", {}, [this] { followSelection(); });
    showsDetails_->setCheckable(true);
    showsDetails_->setChecked(true);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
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
    QToolButton* compare = addButton({});
    compare->setObjectName("compare sweeps");
    compare->setDefaultAction(compare_);
    compare->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    QToolButton* more = addButton("Selected  ");
    more->setMenu(new QMenu(more));
    more->menu()->addActions(tree_->actions());
    more->setPopupMode(QToolButton::InstantPopup);
    QToolButton* untick = addButton("Untick all");
    untick->setObjectName("untick all");
    connect(untick, &QToolButton::clicked, model_, &RunTreeModel::untickAll);

    auto* search = new QLineEdit;
    search->setObjectName("runs filter");
    search->setAccessibleName("Search runs");
    search->setPlaceholderText("tb  batch_size=64  2026-01  #tag");
    search->setToolTip("Finds the runs that have all these words, options, dates and tags (Ctrl+F)");
    search->addAction(iconOf(Icon::Search), QLineEdit::LeadingPosition);
    search->setClearButtonEnabled(true);
    search->setFixedWidth(fontMetrics().horizontalAdvance(search->placeholderText()) + 60);
    connect(search, &QLineEdit::textChanged, model_, &RunTreeModel::setSearch);
    new QShortcut(QKeySequence::Find, this, [this, search] {
        setCurrentIndex(0);
        search->setFocus();
        search->selectAll();
    });
    row->addWidget(search);
    return corner;
}

}  // namespace gfnprof::ui
