#include "pages/compare_page.h"

#include <QSplitter>
#include <QVBoxLayout>
#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "compare/explain.h"
#include "compare/fairness.h"
#include "compare/output.h"
#include "compare/reasons.h"
#include "compare/verdict.h"
#include "pages/widgets.h"
#include "report/profile_tables.h"
#include "report/table_formats.h"

namespace gfnprof::ui {
namespace {

QLineEdit* targetField(const QString& name) {
    auto* field = new QLineEdit;
    field->setObjectName("target " + name);
    field->setAccessibleName("Target " + name);
    field->setPlaceholderText(name);
    field->setToolTip("Adds the seconds of training that each case takes to reach this " + name);
    field->setFixedWidth(56);
    return field;
}

report::Table reasonsTable(compare::Reasons reasons, const char* what) {
    for (std::size_t index = 0; index < reasons.parts.size(); ++index) {
        if (!reasons.isBeyondNoise[index]) reasons.parts[index].name += " (within the noise)";
    }
    return report::partsDiffTable(std::move(reasons.parts), what);
}

}  // namespace

ComparePage::ComparePage(const RunListModel& model, QWidget* parent)
    : Page(model, parent),
      baseline_(new QComboBox),
      noise_(new QDoubleSpinBox),
      targetL1_(targetField("L1")),
      targetLoss_(targetField("loss")),
      sweepsApart_(new QCheckBox("Sweeps apart")),
      more_(new QPushButton),
      table_(new ReportView("cases")),
      verdict_(headingLabel("")),
      details_(new QPlainTextEdit),
      speedups_(new PanelChart),
      boxes_(new PanelChart),
      views_(new QTabWidget),
      lines_(new ReportView("line differences")),
      functions_(new ReportView("function differences")),
      phases_(new ReportView("phase differences")),
      operators_(new ReportView("operator differences")) {
    table_->showAllColumns(true);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &ComparePage::showRow);
    verdict_->setContentsMargins({});
    verdict_->setObjectName("verdict");
    verdict_->setWordWrap(true);
    details_->setObjectName("comparison details");
    details_->setAccessibleName("Why they differ");
    details_->setReadOnly(true);
    details_->setFrameShape(QFrame::NoFrame);
    speedups_->setAccessibleName("Chart of speed-ups");
    boxes_->setAccessibleName("Chart of distributions");
    views_->setDocumentMode(true);
    views_->addTab(scrolling(speedups_), "Speed-up");
    views_->addTab(scrolling(boxes_), "Distribution");
    views_->addTab(lines_, "Lines");
    views_->addTab(functions_, "Functions");
    views_->addTab(phases_, "Phases");
    views_->addTab(operators_, "Operators");

    auto* lower = new QWidget;
    auto* grid = new QGridLayout(lower);
    grid->setContentsMargins(0, 4, 0, 0);
    grid->addWidget(verdict_, 0, 0, 1, 2);
    grid->addWidget(details_, 1, 0);
    grid->addWidget(views_, 1, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(table_);
    splitter->addWidget(lower);
    splitter->setSizes({170, 280});
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 8, 12, 4);
    column->addLayout(buildControls());
    column->addWidget(splitter, 1);
}

QLayout* ComparePage::buildControls() {
    baseline_->setObjectName("baseline");
    baseline_->setAccessibleName("Baseline");
    baseline_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    baseline_->setMinimumContentsLength(18);
    noise_->setObjectName("noise");
    noise_->setAccessibleName("Noise threshold");
    noise_->setToolTip("Differences within this are called the same");
    noise_->setRange(0, 100);
    noise_->setDecimals(1);
    noise_->setValue(100 * compare::Options().noise);
    noise_->setSuffix("%");
    sweepsApart_->setToolTip("Compare equal cases from different sweeps, instead of taking them for repeats");
    more_->setObjectName("more repeats");
    connect(baseline_, &QComboBox::activated, this, &ComparePage::compare);
    connect(noise_, &QDoubleSpinBox::valueChanged, this, &ComparePage::compare);
    connect(sweepsApart_, &QCheckBox::toggled, this, &ComparePage::compare);
    for (const QLineEdit* field : {targetL1_, targetLoss_})
        connect(field, &QLineEdit::textChanged, this, &ComparePage::compare);
    connect(more_, &QPushButton::clicked, this, &ComparePage::askForRepeats);

    auto* row = new QHBoxLayout;
    for (QWidget* part :
         std::initializer_list<QWidget*>{new QLabel("Baseline"), baseline_, new QLabel("  Noise"), noise_,
                                         new QLabel("  Time to"), targetL1_, targetLoss_, sweepsApart_}) {
        row->addWidget(part);
    }
    row->addStretch();
    row->addWidget(more_);
    return row;
}

compare::Options ComparePage::options() const {
    const auto numberIn = [](const QLineEdit& field) {
        return text::parseReal(field.text().trimmed().replace(',', '.').toStdString());
    };
    // The run that stood for the baseline may since have been unticked, or started afresh and stopped.
    const std::string id = baseline_->currentData().toString().toStdString();
    const bool isThere =
        std::ranges::any_of(runs_.pointers(), [&](const Run* run) { return run->id == id && run->isFullyTimed(); });
    return {isThere ? id : "",    noise_->value() / 100, sweepsApart_->isChecked(), true,
            numberIn(*targetL1_), numberIn(*targetLoss_)};
}

QString ComparePage::setRuns(const ShownRuns& /*runs*/) {
    // A run that has ended is never changed, only replaced.
    const RunSnapshot earlier = std::exchange(runs_, model().snapshot(false));
    stale_ = stale_ || earlier.runs != runs_.runs;
    if (std::ranges::any_of(runs_.pointers(), &Run::isFullyTimed)) return {};
    return "Tick finished runs to compare, or run some.";
}

void ComparePage::redraw() {
    if (stale_) compare();
}

void ComparePage::compare() {
    stale_ = false;
    const compare::Options chosen = options();
    table_->setTable({});
    compared_ = runs_;
    comparison_ = compare::compareRuns(compared_.pointers(), chosen);
    baseline_->clear();
    baseline_->addItem("automatic");
    for (const compare::Case& each : *comparison_.cases) {
        baseline_->addItem(oneLine(each.label), qt(each.first().id));
        if (std::ranges::count(each.runs, chosen.baseline, &Run::id) > 0)
            baseline_->setCurrentIndex(baseline_->count() - 1);
    }
    const auto canRepeat = [](const compare::Row& row) {
        return compare::needsRepeats(row) && !row.candidate->first().isForeign();
    };
    more_->setVisible(std::ranges::any_of(comparison_.rows, canRepeat));
    more_->setText(QString("▶  Run %1 more repeats").arg(compare::kEnoughRepeats));
    table_->setTable(compare::comparisonTable(comparison_, compare::Columns::All));
    // The fastest of the first group, which is what most people came to find.
    const auto merit = [&](const compare::Row& row) {
        return row.baseline != nullptr && row.group == comparison_.rows.front().group ? row.speedup.typical.value : 0;
    };
    const auto first = std::ranges::max_element(comparison_.rows, {}, merit) - comparison_.rows.begin();
    table_->setCurrentIndex(
        table_->proxy()->mapFromSource(table_->proxy()->sourceModel()->index(static_cast<int>(first), 0)));
}

void ComparePage::showRow() {
    const int index = table_->proxy()->mapToSource(table_->currentIndex()).row();
    if (index < 0 || index >= std::ssize(comparison_.rows)) return;
    const compare::Row& row = comparison_.rows[index];
    verdict_->setText(oneLine(compare::verdictInGroup(row, comparison_.options)));
    std::vector<std::string> lines;
    for (const std::string& warning : compare::warningsOf(row)) lines.push_back("⚠ " + warning);
    std::ranges::move(compare::explanation(row, comparison_.options), std::back_inserter(lines));
    lines.push_back(text::sentences({compare::describeMethod(comparison_), compare::describeLeftOut(comparison_)}));
    std::ranges::transform(lines, lines.begin(), report::printable);
    details_->setPlainText(qt(text::join(lines, "\n\n")));

    std::vector<compare::Row> group;
    std::ranges::copy_if(comparison_.rows, std::back_inserter(group),
                         [&](const compare::Row& other) { return other.group == row.group; });
    for (auto [chart, panel] : {std::pair{speedups_, figure::speedupPanel(group, comparison_.options)},
                                {boxes_, figure::distributionPanel(group, false)}}) {
        chart->setMinimumHeight(PanelChart::heightOfBars(panel, font(), 150));
        chart->setPanel(std::move(panel));
    }
    for (const auto& [view, unit, title] :
         {std::tuple{lines_, trace::CodeUnit::Line, "Line"}, {functions_, trace::CodeUnit::Function, "Function"}}) {
        const compare::Reasons reasons = compare::codeReasons(row, comparison_.options, unit);
        views_->setTabVisible(views_->indexOf(view), !reasons.parts.empty());
        view->setTable(reasonsTable(reasons, title));
    }
    phases_->setTable(reasonsTable(compare::phaseReasons(row, comparison_.options), "Phase"));
    const compare::Reasons operators = compare::operatorReasons(row, comparison_.options);
    operators_->setTable(
        reasonsTable(operators, operators.parts.empty() ? "Profile both to see their operators" : "Operator"));
}

void ComparePage::askForRepeats() {
    std::vector<const Run*> cases;
    for (const compare::Row& row : comparison_.rows) {
        const bool isWanted = std::ranges::any_of(comparison_.rows, [&](const compare::Row& other) {
            return compare::needsRepeats(other) && other.group == row.group;
        });
        if (isWanted && !row.candidate->first().isForeign()) cases.push_back(&row.candidate->first());
    }
    Q_EMIT repeatsRequested(cases, compare::kEnoughRepeats);
}

}  // namespace gfnprof::ui
