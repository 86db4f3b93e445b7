#include "pages/diff_view.h"

#include <QVBoxLayout>
#include <algorithm>

#include "base/text.h"
#include "compare/code_shares.h"
#include "pages/widgets.h"
#include "report/profile_tables.h"

namespace gfnprof::ui {

DiffView::DiffView(const ProfileLoader& shown, QWidget* parent)
    : QWidget(parent),
      shown_(&shown),
      picker_(new QComboBox),
      unit_(new QComboBox),
      deviceTime_(new QCheckBox("GPU time")),
      sentence_(plainLabel()),
      table_(new ReportView("differences")) {
    picker_->setObjectName("base profile");
    picker_->setAccessibleName("The base of the comparison");
    unit_->setObjectName("diff unit");
    unit_->setAccessibleName("What is compared");
    connect(unit_, &QComboBox::currentTextChanged, this, [this](const QString& unit) {
        pickedUnit_ = unit;
        compare();
    });
    sentence_->setObjectName("diff sentence");
    sentence_->setWordWrap(true);
    connect(picker_, &QComboBox::activated, this, &DiffView::loadBase);
    connect(deviceTime_, &QCheckBox::toggled, this, &DiffView::compare);
    connect(&base_, &ProfileLoader::traceChanged, this, &DiffView::compare);
    connect(shown_, &ProfileLoader::traceChanged, this, &DiffView::compare);

    auto* controls = new QHBoxLayout;
    controls->addWidget(new QLabel("Against the base"));
    controls->addWidget(picker_);
    controls->addWidget(unit_);
    controls->addWidget(deviceTime_);
    controls->addStretch();
    controls->addWidget(table_->filterField());
    table_->filterField()->show();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->addLayout(controls);
    column->addWidget(sentence_);
    column->addWidget(table_, 1);
}

void DiffView::setSources(const std::vector<ProfileChoice>& sources) {
    sources_ = sources;
    std::erase_if(sources_, [&](const ProfileChoice& source) { return source.key == shown_->source().key; });
    const auto same = std::ranges::find(sources_, base_.source().key, &ProfileChoice::key);
    QStringList labels;
    for (const ProfileChoice& source : sources_) labels << source.label;
    setChoices(*picker_, labels, same != sources_.end() ? static_cast<int>(same - sources_.begin()) : 0);
    if (isVisible()) loadBase();
}

void DiffView::showEvent(QShowEvent* /*event*/) {
    loadBase();
}

void DiffView::loadBase() {
    ProfileSource source = sources_.empty() ? ProfileSource() : sources_[picker_->currentIndex()].source();
    if (source.stored) source.files.clear();
    if (source.key != base_.source().key || !base_.whole()) base_.load(std::move(source));
}

void DiffView::offerUnits(bool haveCode, bool haveKernels) {
    QStringList units = haveCode ? QStringList{"By function", "By operator", "By line"} : QStringList{"By operator"};
    if (haveKernels) units << "By kernel";
    const QSignalBlocker blocker(unit_);
    setChoices(*unit_, units, static_cast<int>(std::max<qsizetype>(0, units.indexOf(pickedUnit_))));
    unit_->setVisible(units.size() > 1);
}

std::optional<TraceReport> DiffView::shownResult() const {
    std::optional<TraceReport> result = result_;
    if (!result || !result->diff) return std::nullopt;
    std::vector<trace::Difference>& rows =
        unit_->currentText() == "By kernel" ? result->diff->kernels : result->diff->rows;
    rows = report::shownRows(rows, shownTable());
    return result;
}

void DiffView::compare() {
    const auto& base = base_.whole();
    const auto& other = shown_->whole();
    result_.reset();
    const bool haveCode = !sources_.empty() && base_.code() && shown_->code();
    const bool haveKernels = !sources_.empty() && !base_.wholeKernels().empty() && !shown_->wholeKernels().empty();
    offerUnits(haveCode, haveKernels);
    const bool byKernel = unit_->currentText() == "By kernel";
    if (haveCode && !byKernel && unit_->currentText() != "By operator") {
        compareCode();
        return;
    }
    if (sources_.empty() || !base || !other) {
        table_->setTable({});
        deviceTime_->hide();
        const ProfileLoader& missing = base ? *shown_ : base_;
        const QString why = missing.isLoading() ? "Loading…" : missing.problem();
        sentence_->setText(sources_.empty() ? "Tick a second profiled run, or open a second trace, to compare with."
                                            : why);
        return;
    }
    const auto hasDevice = [](const trace::StepTable& table) {
        return std::ranges::any_of(table.operators, [](const trace::Operator& row) { return row.selfDeviceUs > 0; });
    };
    deviceTime_->setVisible(!byKernel && hasDevice(*base) && hasDevice(*other));
    const bool onDevice = !deviceTime_->isHidden() && deviceTime_->isChecked();
    const TraceReport::Diff diff{
        trace::diffTables(*base, *other, onDevice), onDevice, shown_->repairs(),
        trace::diffKernels(base_.wholeKernels(), base->steps, shown_->wholeKernels(), other->steps)};
    report::Table table = byKernel ? report::kernelDiffTable(diff.kernels) : report::diffTable(diff.rows, onDevice);
    table.caption =
        report::describeDiff(byKernel ? diff.kernels : diff.rows, byKernel || onDevice, base->steps, other->steps);
    const std::string repairs = text::join(report::describeRepairs(base_.repairs()), "; ");
    const bool baseHasRanks = base_.title() != base_.source().title;
    sentence_->setText(oneLine(table.caption + (baseHasRanks ? " The base is " + base_.title() + "." : "") +
                               (repairs.empty() ? "" : " Repaired in the base: " + repairs + ".")));
    table_->setTable(std::move(table));
    result_ = {*base, base_.repairs(), {}, diff};
}

void DiffView::compareCode() {
    const ProfiledCode& base = *base_.code();
    const ProfiledCode& other = *shown_->code();
    const bool byLine = unit_->currentText() == "By line";
    deviceTime_->hide();
    if (byLine && (base.profile.samples == 0 || other.profile.samples == 0)) {
        table_->setTable({});
        sentence_->setText("A trace knows only functions. For lines, run the script with My script.");
        return;
    }
    gfnprof::compare::CodeDiff diff =
        gfnprof::compare::diffCode({&base.profile, base.meanMs}, {&other.profile, other.meanMs},
                                   byLine ? trace::CodeUnit::Line : trace::CodeUnit::Function);
    sentence_->setText(oneLine(diff.table.caption));
    table_->setTable(std::move(diff.table));
    result_ = {.table = base_.whole().value_or(trace::StepTable()),
               .diff = TraceReport::Diff{diff.rows},
               .code = base.profile};
}

}  // namespace gfnprof::ui
