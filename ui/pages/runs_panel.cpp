#include "pages/runs_panel.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QToolButton>

#include "pages/item_views.h"
#include "pages/log_panel.h"

namespace gfnprof::ui {

RunsPanel::RunsPanel(RunListModel& model, QWidget* parent) : QTabWidget(parent) {
    auto* table = new TableView(model, "runs");
    table->proxy()->setFilterKeyColumn(-1);
    table->sortByColumn(RunListModel::Time, Qt::DescendingOrder);
    QHeaderView* header = table->horizontalHeader();
    // Fixed widths, since fitting the contents would look at the rows again at each update of a live run.
    for (const auto& [column, sample] : std::initializer_list<std::pair<int, const char*>>{
             {RunListModel::Name, "0000 torchgfn · HyperGrid · SubTB · estimators"},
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

    auto* untick = new QToolButton;
    untick->setText("Untick all");
    untick->setAutoRaise(true);
    connect(untick, &QToolButton::clicked, &model, &RunListModel::untickAll);
    auto* tickSweep = new QToolButton;
    tickSweep->setText("Tick sweep");
    tickSweep->setObjectName("tick sweep");
    tickSweep->setToolTip("Tick all runs that were started together with the selected one, or else the first one");
    tickSweep->setAutoRaise(true);
    connect(tickSweep, &QToolButton::clicked, &model, [table, &model] {
        const QModelIndex chosen = table->selectionModel()->selectedRows().value(0, table->proxy()->index(0, 0));
        if (chosen.isValid()) model.tickSweepOf(table->proxy()->mapToSource(chosen).row());
    });
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 4, 1);
    row->addWidget(tickSweep);
    row->addWidget(untick);
    row->addWidget(table->filterField());

    setDocumentMode(true);
    addTab(table, "Runs");
    addTab(new LogPanel, "Log");
    setCornerWidget(corner);
    connect(this, &QTabWidget::currentChanged, corner, [corner](int tab) { corner->setEnabled(tab == 0); });
}

}  // namespace gfnprof::ui
