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
      diff_(new DiffView(loader)),
      code_(new CodeView),
      frames_(new QCheckBox("Python frames")),
      ownOnly_(new QCheckBox("My code only")),
      flameNote_(plainLabel({}, true)) {
    setObjectName("profile views");
    setDocumentMode(true);

    memory_->setObjectName("memory chart");
    code_->setParent(this);
    code_->hide();

    addTab(buildTable(), "Operators");
    addTab(buildSummary(), "Summary");
    addTab(stacked({tree_}, 0), "Call tree");
    addTab(stacked({scrolling(flame_), flameNote_}, 0), "Flame graph");
    addTab(buildTimeline(), "Timeline");
    addTab(stacked({memory_}, 0), "Memory");
    addTab(diff_, "Diff");
    setCornerWidget(buildSwitches());
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget()->isAncestorOf(timeline_)) timeline_->setFocus();
        showSwitches();
    });
    connect(loader_, &ProfileLoader::traceChanged, this, &ProfileViews::showTrace);
    connect(loader_, &ProfileLoader::analysisChanged, this, &ProfileViews::showAnalysis);
}

QWidget* ProfileViews::buildSwitches() {
    frames_->setObjectName("python frames");
    frames_->setToolTip("Show Python's functions. Otherwise there are only operators");
    ownOnly_->setObjectName("my code only");
    ownOnly_->setToolTip("Count the calls of libraries with the line of your own that makes them");
    auto* switches = new QWidget;
    auto* row = new QHBoxLayout(switches);
    row->setContentsMargins({});
    for (QCheckBox* box : {frames_, ownOnly_}) {
        box->setChecked(true);
        row->addWidget(box);
        connect(box, &QCheckBox::toggled, this, [this] {
            const Calls ofCode = ownOnly_->isChecked() ? Calls::OwnCode : Calls::AllCode;
            loader_->setCalls(frames_->isChecked() ? ofCode : Calls::Operators);
            loader_->analyse(grouping(), range_);
        });
    }
    return switches;
}

void ProfileViews::showSwitches() {
    const SharedCode& code = loader_->code();
    const bool showsCalls = currentWidget()->isAncestorOf(tree_) || currentWidget()->isAncestorOf(flame_);
    frames_->setVisible(code && showsCalls && loader_->loaded());
    ownOnly_->setVisible(code && code->profile.hasOwnCode() && (showsCalls || currentWidget() == code_));
    ownOnly_->setEnabled(!showsCalls || frames_->isChecked());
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
    const bool hasCode = loader_->code() != nullptr;
    if (hasCode && indexOf(code_) < 0) {
        // It answers the first question, so it comes to the front unless the user has turned to another view.
        const bool isAtFirstView = currentIndex() == 0;
        insertTab(0, code_, "My code");
        if (isAtFirstView) setCurrentWidget(code_);
    } else if (!hasCode && !loader_->isLoading()) {
        removeTab(indexOf(code_));
    }
    for (int tab = 0; tab < count(); ++tab) {
        const auto holds = [&](const QWidget* view) { return widget(tab)->isAncestorOf(view); };
        const bool needsTrace =
            holds(timeline_) || holds(memory_) || (!hasCode && (holds(findings_) || holds(tree_) || holds(flame_)));
        setTabEnabled(tab, !needsTrace || loaded || loader_->isLoading());
    }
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
    findings_->setText(analysis.findings.empty() ? ""
                                                 : printableLines(qt("•  " + text::join(analysis.findings, "\n•  "))));
    calls_.setTree(analysis.tree, analysis.treeSteps);
    flame_->setTree(analysis.tree, analysis.treeSteps);
    flameNote_->setText(QString(analysis.tree && trace::isSampled(*analysis.tree)
                                    ? "Width is wall time, from samples of the stack."
                                    : "Width is CPU time.") +
                        " Click a call to zoom to it, and one above it to go back.");
    code_->setCode(analysis.code, ownOnly_->isChecked(), loader_->source().slot);
    showSwitches();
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
    const report::Table operators = operators_->shownTable();
    return {loader_->source().title,
            currentWidget() == code_ ? code_->shownTable() : operators,
            {.table = {picked(analysis.table.operators, operators), analysis.table.steps},
             .repairs = loader_->loaded() ? loader_->loaded()->trace.repairs : trace::Repairs(),
             .findings = analysis.findings,
             .code = analysis.code ? analysis.code->profile : trace::CodeProfile()}};
}

}  // namespace gfnprof::ui
