#include "pages/profile_views.h"

#include <QSplitter>
#include <QVBoxLayout>

#include "base/text.h"
#include "figure/trace_figures.h"
#include "pages/widgets.h"
#include "report/gpu_tables.h"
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

}  // namespace

ProfileViews::ProfileViews(ProfileLoader& loader, QWidget* parent)
    : QTabWidget(parent),
      loader_(&loader),
      grouping_(new QComboBox),
      caption_(plainLabel({}, true)),
      findings_(new FindingsView),
      operators_(new ReportView("operators")),
      phases_(new ReportView("phases")),
      tree_(new TreeView(calls_, "calls")),
      flame_(new FlameView),
      timeline_(new TimelinePane),
      gpu_(new GpuView),
      ranks_(new RanksView),
      memory_(new MemoryChart),
      diff_(new DiffView(loader)),
      code_(new CodeView),
      frames_(new QCheckBox("Python frames")),
      ownOnly_(new QCheckBox("My code only")),
      gpuTime_(new QCheckBox("GPU time")),
      flameNote_(plainLabel({}, true)) {
    setObjectName("profile views");
    setDocumentMode(true);

    memory_->setObjectName("memory chart");
    for (QWidget* view : std::initializer_list<QWidget*>{code_, gpu_, ranks_}) {
        view->setParent(this);
        view->hide();
    }
    connect(timeline_, &TimelinePane::partPicked, this, &ProfileViews::selectPart);
    connect(gpu_, &GpuView::kernelPicked, this, [this](const QString& name) {
        setCurrentWidget(timeline_);
        timeline_->find(name);
    });
    connect(ranks_, &RanksView::rankPicked, loader_, &ProfileLoader::pickRank);

    addTab(buildTable(), "Operators");
    addTab(buildSummary(), "Summary");
    addTab(stacked({tree_}, 0), "Call tree");
    addTab(stacked({scrolling(flame_), flameNote_}, 0), "Flame graph");
    addTab(timeline_, "Timeline");
    addTab(stacked({memory_}, 0), "Memory");
    addTab(diff_, "Diff");
    setCornerWidget(buildSwitches());
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget() == timeline_) timeline_->setFocus();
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
    gpuTime_->setObjectName("flame of gpu time");
    gpuTime_->setToolTip("Give each call the width of the kernels that it launches");
    for (QCheckBox* box : {gpuTime_, frames_, ownOnly_}) {
        box->setChecked(box != gpuTime_);
        row->addWidget(box);
        connect(box, &QCheckBox::toggled, this, [this] {
            using trace::Calls;
            loader_->setWantsKernelTree(gpuTime_->isChecked());
            const Calls ofCode = ownOnly_->isChecked() ? Calls::OwnCode : Calls::AllCode;
            loader_->setCalls(frames_->isChecked() ? ofCode : Calls::Operators);
            loader_->analyse(grouping(), part_);
        });
    }
    return switches;
}

void ProfileViews::showSwitches() {
    const SharedCode& code = loader_->code();
    const bool showsCalls = currentWidget()->isAncestorOf(tree_) || currentWidget()->isAncestorOf(flame_);
    frames_->setVisible(code && showsCalls && loader_->loaded());
    ownOnly_->setVisible(code && code->profile.hasOwnCode() && (showsCalls || currentWidget() == code_));
    gpuTime_->setVisible(currentWidget()->isAncestorOf(flame_) && indexOf(gpu_) >= 0);
    ownOnly_->setEnabled(!showsCalls || frames_->isChecked());
}

QWidget* ProfileViews::buildTable() {
    grouping_->setObjectName("grouping");
    grouping_->setAccessibleName("Grouping of the table");
    for (const report::GroupingName& each : report::kGroupings) grouping_->addItem(QString("By ") + each.name);
    connect(grouping_, &QComboBox::currentIndexChanged, this, [this] { loader_->analyse(grouping(), part_); });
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
    connect(findings_, &FindingsView::evidencePicked, this, &ProfileViews::showEvidence);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(findings_);
    splitter->addWidget(phases_);
    splitter->setSizes({330, 130});
    return stacked({splitter}, 0);
}

void ProfileViews::selectPart(trace::Part part) {
    part_ = part;
    timeline_->setSelection(part.range);
    loader_->analyse(grouping(), part);
}

void ProfileViews::showEvidence(const report::Evidence& evidence) {
    const auto& loaded = loader_->loaded();
    if (!loaded) return;
    setCurrentWidget(timeline_);
    if (evidence.rank == loaded->trace.rank) {
        timeline_->reveal(evidence.range, evidence.call);
        return;
    }
    const std::vector<trace::Trace>& ranks = loaded->job->job.ranks;
    awaited_ = evidence;
    loader_->pickRank(std::ranges::find(ranks, evidence.rank, &trace::Trace::rank) - ranks.begin());
}

void ProfileViews::offer(QWidget* view, const QString& title, bool isOffered) {
    if (isOffered && indexOf(view) < 0) {
        // It answers the first question, so it comes to the front unless the user has turned to another view.
        const bool isAtFirstView = currentIndex() == 0;
        insertTab(0, view, title);
        if (isAtFirstView) setCurrentIndex(0);
    } else if (!isOffered && !loader_->isLoading()) {
        removeTab(indexOf(view));
    }
}

void ProfileViews::showTrace() {
    const auto& loaded = loader_->loaded();
    part_ = {};
    // These point into the trace before, until the analysis of this one comes.
    findings_->setFindings({});
    timeline_->setTrace(loaded);
    ranks_->setJob(loaded ? loaded->job : nullptr);
    memory_->setTrace(loaded);
    grouping_->setEnabled(loaded != nullptr);
    const bool hasCode = loader_->code() != nullptr;
    offer(code_, "My code", hasCode);
    offer(gpu_, "GPU", loaded && loaded->trace.has(trace::Track::Type::Stream));
    offer(ranks_, "Ranks", loaded && !loaded->job->ranks.empty());
    for (int tab = 0; tab < count(); ++tab) {
        const auto holds = [&](const QWidget* view) { return widget(tab)->isAncestorOf(view); };
        const bool needsTrace =
            holds(timeline_) || holds(memory_) || (!hasCode && (holds(findings_) || holds(tree_) || holds(flame_)));
        setTabEnabled(tab, !needsTrace || loaded || loader_->isLoading());
    }
    tree_->setBarSlot(loader_->source().slot);
    for (ReportView* table : {operators_, phases_}) table->setBarSlot(loader_->source().slot);
    const std::optional<report::Evidence> awaited = std::exchange(awaited_, std::nullopt);
    if (awaited && loaded && awaited->rank == loaded->trace.rank) showEvidence(*awaited);
}

std::string ProfileViews::caption() const {
    const ProfileAnalysis& analysis = loader_->analysis();
    if (analysis.part.isWhole())
        return loader_->source().caption.empty() ? report::describeSteps(analysis.table.steps)
                                                 : loader_->source().caption;
    const auto fromStart = [&](std::int64_t timeNs) {
        return text::fixed(static_cast<double>(timeNs - loader_->loaded()->trace.extent.beginNs) / 1e6, 3);
    };
    std::string rule = "calls cut to that range";
    if (!analysis.gpus.empty())
        rule = analysis.part.cutsKernels ? "calls and kernels cut to that range"
                                         : rule + " and the kernels that they launched";
    return "Only from " + fromStart(analysis.part.range.beginNs) + " to " + fromStart(analysis.part.range.endNs) +
           " ms, with " + rule + ".";
}

void ProfileViews::showAnalysis() {
    const ProfileAnalysis& analysis = loader_->analysis();
    report::Table table = report::operatorTable(analysis.table, analysis.grouping);
    table.caption = caption();
    const std::string advice = report::groupingAdvice(analysis.table.operators, analysis.grouping);
    caption_->setText(loader_->whole() ? qt(advice.empty() ? table.caption : advice) : "");
    timeline_->setTables(table, report::kernelTable(analysis.kernels.kernels, analysis.kernelSteps()));
    gpu_->setAnalysis(analysis, table.caption);
    operators_->setTable(std::move(table));
    phases_->setTable(report::operatorTable({analysis.phases, analysis.table.steps}, trace::Grouping::Phase));
    findings_->setFindings(analysis.findings);
    calls_.setTree(analysis.tree, analysis.treeSteps);
    showFlame();
    code_->setCode(analysis.code, ownOnly_->isChecked(), loader_->source().slot);
    showSwitches();
}

void ProfileViews::showFlame() {
    const ProfileAnalysis& analysis = loader_->analysis();
    QString width = "Width is CPU time.";
    if (analysis.kernelTree) {
        flame_->setTree(analysis.kernelTree, analysis.kernelSteps(), true);
        width = "Width is GPU time, with the kernels below the calls that launched them.";
    } else {
        flame_->setTree(analysis.tree, analysis.treeSteps, false);
        if (analysis.tree && trace::isSampled(*analysis.tree)) width = "Width is wall time, from samples of the stack.";
    }
    flameNote_->setText(width + " Click a call to zoom to it, and one above it to go back.");
}

ProfileViews::Export ProfileViews::tableToExport() const {
    if (currentWidget() == diff_) {
        const std::optional<TraceReport> json = diff_->shownResult();
        if (!json) throw std::runtime_error("There is no diff to export.");
        return {diff_->title(), diff_->shownTable(), *json};
    }
    if (!loader_->whole()) throw std::runtime_error("There is no profile to export.");
    const ProfileAnalysis& analysis = loader_->analysis();
    Export shown{loader_->title(), operators_->shownTable()};
    shown.json = {.table = {report::shownRows(analysis.table.operators, shown.table), analysis.table.steps},
                  .repairs = loader_->repairs(),
                  .findings = analysis.findings,
                  .code = analysis.code ? analysis.code->profile : trace::CodeProfile(),
                  .kernels = analysis.kernels,
                  .gpus = analysis.gpus};
    const auto& loaded = loader_->loaded();
    if (loaded) {
        shown.json.ranks = loaded->job->ranks;
        shown.json.worldSize = loaded->job->job.worldSize;
        shown.json.rank = loaded->trace.rank;
    }
    if (currentWidget() == code_) shown.table = code_->shownTable();
    if (currentWidget() == timeline_) shown.table = timeline_->shownTable();
    if (currentWidget() == gpu_) {
        shown.table = gpu_->shownTable();
        if (gpu_->showsSplit() && !analysis.gpus.empty()) shown.figure = figure::gpuFigure(shown.title, analysis.gpus);
    }
    if (currentWidget() == ranks_ && loaded) {
        shown.title = loader_->source().title;
        shown.table = ranks_->shownTable();
        shown.json.gpus = loaded->job->gpus;
        shown.figure = figure::rankFigure(shown.title, loaded->job->ranks);
    }
    return shown;
}

}  // namespace gfnprof::ui
