#include "pages/profile_views.h"

#include <QSplitter>
#include <QVBoxLayout>

#include "base/text.h"
#include "pages/widgets.h"
#include "report/profile_tables.h"

namespace gfnprof::ui {
namespace {

/// The part of number `stretched` takes the room that is left.
QWidget* stacked(std::initializer_list<QWidget*> parts, int stretched) {
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 6, 0, 0);
    for (QWidget* part : parts) column->addWidget(part, column->count() == stretched ? 1 : 0);
    return page;
}

template <typename Row>
std::vector<Row> picked(const std::vector<Row>& rows, const report::Table& table) {
    std::vector<Row> result(table.rows.size());
    std::ranges::transform(table.rows, result.begin(), [&](std::size_t row) { return rows[row]; });
    return result;
}

}  // namespace

ProfileViews::ProfileViews(ProfileLoader& loader, QWidget* parent)
    : QTabWidget(parent),
      loader_(&loader),
      grouping_(new QComboBox),
      caption_(plainLabel({}, true)),
      findings_(plainLabel()),
      operators_(new ReportView("operators")),
      phases_(new ReportView("phases")),
      inRange_(new ReportView("operators in range")),
      tree_(new TreeView(calls_, "calls")),
      flame_(new FlameView),
      timeline_(new TimelineView),
      memory_(new MemoryChart),
      diff_(new DiffView(loader)) {
    setObjectName("profile views");
    setDocumentMode(true);

    memory_->setObjectName("memory chart");

    addTab(buildTable(), "Operators");
    addTab(buildSummary(), "Summary");
    addTab(stacked({tree_}, 0), "Call tree");
    addTab(stacked({scrolling(flame_),
                    plainLabel("Width is CPU time. Click a call to zoom to it, and one above it to go back.", true)},
                   0),
           "Flame graph");
    addTab(buildTimeline(), "Timeline");
    addTab(stacked({memory_}, 0), "Memory");
    addTab(diff_, "Diff");
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget()->isAncestorOf(timeline_)) timeline_->setFocus();
    });
    connect(loader_, &ProfileLoader::traceChanged, this, &ProfileViews::showTrace);
    connect(loader_, &ProfileLoader::analysisChanged, this, &ProfileViews::showAnalysis);
}

QWidget* ProfileViews::buildTable() {
    grouping_->setObjectName("grouping");
    grouping_->setAccessibleName("Grouping of the table");
    for (const report::GroupingName& each : report::kGroupings) grouping_->addItem(QString("By ") + each.name);
    connect(grouping_, &QComboBox::currentIndexChanged, this, [this] { loader_->analyse(grouping(), range_); });
    caption_->setObjectName("profile caption");
    auto* controls = new QWidget;
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins({});
    row->addWidget(grouping_);
    row->addWidget(caption_, 1);
    auto* allColumns = new QCheckBox("All columns");
    connect(allColumns, &QCheckBox::toggled, operators_, &ReportView::showAllColumns);
    row->addWidget(allColumns);
    row->addWidget(operators_->filterField());
    operators_->filterField()->show();
    return stacked({controls, operators_}, 1);
}

QWidget* ProfileViews::buildSummary() {
    findings_->setObjectName("findings");
    findings_->setWordWrap(true);
    findings_->setContentsMargins(2, 2, 2, 8);
    findings_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return stacked({findings_, phases_}, 1);
}

QWidget* ProfileViews::buildTimeline() {
    connect(timeline_, &TimelineView::rangePicked, this, &ProfileViews::selectRange);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(timeline_);
    splitter->addWidget(inRange_);
    splitter->setSizes({300, 110});
    return stacked(
        {splitter,
         plainLabel("Wheel or W, S: zoom.  A, D: move.  F: fit.  Drag: pick a range.  Double-click: pick a call.",
                    true)},
        0);
}

void ProfileViews::selectRange(trace::Range range) {
    range_ = range;
    timeline_->setSelection(range);
    loader_->analyse(grouping(), range);
}

void ProfileViews::showTrace() {
    const auto& loaded = loader_->loaded();
    range_ = {};
    timeline_->setTrace(loaded);
    memory_->setTrace(loaded);
    grouping_->setEnabled(loaded != nullptr);
    for (int tab = 1; tab < indexOf(diff_); ++tab) setTabEnabled(tab, loaded || loader_->isLoading());
    tree_->setBarSlot(loader_->source().slot);
    for (ReportView* table : {operators_, phases_, inRange_}) table->setBarSlot(loader_->source().slot);
}

void ProfileViews::showAnalysis() {
    const ProfileAnalysis& analysis = loader_->analysis();
    const double steps = analysis.table.steps;
    report::Table table = report::operatorTable(analysis.table, analysis.grouping);
    table.caption = loader_->source().caption.empty() ? report::describeSteps(steps) : loader_->source().caption;
    if (analysis.range != trace::Range()) {
        const auto fromStart = [&](std::int64_t timeNs) {
            return text::fixed(static_cast<double>(timeNs - loader_->loaded()->trace.extent.beginNs) / 1e6, 3);
        };
        table.caption = "Only from " + fromStart(analysis.range.beginNs) + " to " + fromStart(analysis.range.endNs) +
                        " ms, with calls cut to that range.";
    }
    const std::string advice = report::groupingAdvice(analysis.table.operators, analysis.grouping);
    caption_->setText(loader_->whole() ? qt(advice.empty() ? table.caption : advice) : "");
    inRange_->setTable(table);
    operators_->setTable(std::move(table));
    phases_->setTable(report::operatorTable({analysis.phases, steps}, trace::Grouping::Phase));
    findings_->setText(analysis.findings.empty() ? "" : qt("•  " + text::join(analysis.findings, "\n•  ")));
    calls_.setTree(analysis.tree, steps);
    flame_->setTree(analysis.tree, steps);
}

ProfileViews::Export ProfileViews::tableToExport() const {
    if (currentWidget() == diff_) {
        std::optional<TraceReport> json = diff_->result();
        if (!json || !json->diff) throw std::runtime_error("There is no diff to export.");
        json->diff->rows = picked(json->diff->rows, diff_->shownTable());
        return {diff_->title(), diff_->shownTable(), *json};
    }
    if (!loader_->whole()) throw std::runtime_error("There is no profile to export.");
    const ProfileAnalysis& analysis = loader_->analysis();
    const report::Table table = operators_->shownTable();
    return {loader_->source().title,
            table,
            {{picked(analysis.table.operators, table), analysis.table.steps},
             loader_->loaded() ? loader_->loaded()->trace.repairs : trace::Repairs(),
             analysis.findings}};
}

}  // namespace gfnprof::ui
