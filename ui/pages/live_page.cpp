#include "pages/live_page.h"

#include <algorithm>

#include <cmath>
#include "base/text.h"
#include "compare/verdict.h"
#include "pages/widgets.h"
#include "report/labels.h"
#include "report/remarks.h"

namespace gfnprof::ui {

namespace {

/// More repeats of one case would only hide each other.
constexpr std::size_t kDrawnRepeats = 5;
/// The Compare page has the speed-ups of larger groups.
constexpr std::size_t kListedSpeedups = 6;

ShownRuns lastRepeats(const ShownRuns& runs) {
    std::map<int, std::size_t> left;
    for (const ShownRun& shown : runs) ++left[shown.slot];
    ShownRuns drawn;
    for (const ShownRun& shown : runs) {
        if (left[shown.slot]-- <= kDrawnRepeats) drawn.push_back(shown);
    }
    return drawn;
}

std::string listOfSpeedups(const std::vector<const compare::Row*>& rows) {
    std::vector<std::string> entries;
    for (const compare::Row* row : std::span(rows).first(std::min(rows.size(), kListedSpeedups))) {
        const std::string interval = compare::intervalText(row->speedup.typical);
        entries.push_back(row->label + " " + text::ratio(row->speedup.typical.value) +
                          (interval.empty() ? "" : " (" + interval + ")"));
    }
    if (rows.size() > entries.size())
        entries.push_back(std::to_string(rows.size() - entries.size()) + " more under Compare");
    return "Against " + rows.front()->baselineLabel + ": " + text::join(entries, "; ") + ".";
}

}  // namespace

LivePage::LivePage(const RunListModel& model, std::function<compare::Options()> options, QWidget* parent)
    : Page(model, parent),
      options_(std::move(options)),
      title_(plainLabel()),
      verdict_(plainLabel()),
      remarks_(plainLabel({}, true)),
      perTransition_(new QCheckBox("Per transition")),
      logAxis_(new QCheckBox("Log axis")),
      legend_(new LegendBar),
      explanation_(plainLabel({}, true)),
      time_(new SeriesChart),
      phases_(new PhaseChart),
      loss_(new SeriesChart) {
    time_->setObjectName("time chart");
    time_->setAccessibleName("Chart of time per iteration");
    perTransition_->setObjectName("per transition");
    logAxis_->setObjectName("log axis");
    remarks_->setObjectName("remarks");
    remarks_->setWordWrap(true);
    verdict_->setObjectName("live verdict");
    verdict_->setWordWrap(true);
    phases_->setAccessibleName("Chart of phases");
    loss_->setAccessibleName("Chart of the loss");
    perTransition_->setToolTip(
        "Trajectories lengthen as the policy learns. This divides each iteration's time by its transitions.");

    auto* heading = new QHBoxLayout;
    heading->addWidget(title_, 1);
    for (QCheckBox* box : {perTransition_, logAxis_}) {
        heading->addWidget(box);
        connect(box, &QCheckBox::toggled, this, &LivePage::redraw);
    }
    auto* tiles = new QHBoxLayout;
    tiles->setSpacing(32);
    median_ = addTile(*tiles, "median");
    p95_ = addTile(*tiles, "p95");
    throughput_ = addTile(*tiles, "transitions/s");
    speedup_ = addTile(*tiles, "speed-up");
    tiles->addStretch();
    auto* key = new QHBoxLayout;
    key->addWidget(legend_, 1);
    key->addWidget(explanation_, 0, Qt::AlignTop);
    auto* lower = new QHBoxLayout;
    lower->addWidget(phases_, 3);
    lower->addWidget(loss_, 2);

    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 8, 12, 4);
    column->addLayout(heading);
    column->addLayout(tiles);
    column->addWidget(verdict_);
    column->addWidget(remarks_);
    column->addLayout(key);
    column->addWidget(time_, 2);
    column->addLayout(lower, 1);
}

LivePage::Tile LivePage::addTile(QBoxLayout& row, const QString& name) {
    const Tile tile{plainLabel(), plainLabel(name, true)};
    QFont large = tile.value->font();
    large.setPointSizeF(1.6 * large.pointSizeF());
    tile.value->setFont(large);
    tile.value->setObjectName(name);
    tile.caption->setObjectName(name + " caption");
    tile.value->setMinimumWidth(QFontMetrics(large).horizontalAdvance("0.000 ms"));
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    column->addWidget(tile.value);
    column->addWidget(tile.caption);
    row.addLayout(column);
    return tile;
}

QString LivePage::setRuns(const ShownRuns& runs) {
    runs_ = runs;
    const ShownRuns drawn = lastRepeats(runs);
    drawsAllRuns_ = drawn.size() == runs.size();
    time_->setRuns(drawn);
    loss_->setRuns(drawn);
    legend_->setRuns(runs);
    if (runs.empty()) return "Choose cases on the left and run them, or tick earlier runs in the list below.";
    const auto hasPoints = [](const ShownRun& shown) {
        return shown.run->status == Status::Running || Curve(*shown.run, Measure::Time).size() > 0;
    };
    if (std::ranges::any_of(runs, hasPoints)) return {};
    return "The ticked runs have no iterations.\n" + oneLine(runs.back().run->reason);
}

void LivePage::showHeadline() const {
    const CaseFigures& figures = figures_.headline();
    const Run& run = *figures.newest.run;
    const std::string state = run.status == Status::Completed ? "" : " (" + toText(run.status) + ")";
    title_->setText(oneLine(fullLabel(run) + state));
    const QString unit = std::isnan(figures.medianMs) ? "" : " ms";
    const Run& counted = figures.row != nullptr ? figures.row->candidate->first() : run;
    const std::string repeats = figures.repeats > 1 ? std::to_string(figures.repeats) + " × " : "";
    median_.value->setText(number(figures.medianMs) + unit);
    median_.caption->setText(qt("median of " + repeats + text::grouped(counted.summary.iterations)));
    p95_.value->setText(number(figures.p95Ms) + unit);
    throughput_.value->setText(qt(text::metric(figures.transitionsPerS)));

    const std::string note = text::sentences(remarksOn(run));
    remarks_->setVisible(!note.empty());
    remarks_->setText(oneLine(note));
    remarks_->setToolTip(plainToolTip(qt(run.prepared ? text::join(run.prepared->compiled.breakReasons, "\n") : "")));
}

void LivePage::showSpeedup() const {
    const CaseFigures& figures = figures_.headline();
    const compare::Row* row = figures.row;
    const bool isCompared = row != nullptr && row->baseline != nullptr;
    for (QLabel* label : {speedup_.value, speedup_.caption, verdict_}) label->setVisible(isCompared);
    if (!isCompared) return;
    const std::string interval = compare::intervalText(row->speedup.typical);
    speedup_.value->setText(qt(text::ratio(row->speedup.typical.value)));
    speedup_.caption->setText(qt(std::string("speed-up") + (figures.isUnderWay ? " so far" : "") +
                                 (interval.empty() ? "" : ", 95% interval " + interval)));

    // A verdict waits for the end of a repeat, since one of many looks at an interval would be wrong too often.
    const std::vector<const compare::Row*> rows = figures_.comparedWithHeadline();
    std::vector<std::string> sentences;
    if (!figures.isUnderWay) sentences.push_back(compare::verdictSentence(*row, options_()));

    if (!figures.isUnderWay && !std::isnan(row->payoffIterations)) {
        sentences.push_back("Compiled in " + text::duration(row->candidate->compileSeconds()) +
                            "; pays off: " + payoffText(row->payoffIterations) + ".");
    }
    if (figures.isUnderWay || rows.size() > 1) sentences.push_back(listOfSpeedups(rows));
    verdict_->setText(oneLine(text::sentences(sentences)));
}

void LivePage::redraw() {
    if (runs_.empty()) return;
    const std::vector<CaseFigures>& cases = figures_.update(runs_, model().snapshot(false), options_());
    compare::Runs newest(cases.size());
    std::ranges::transform(cases, newest.begin(), [](const CaseFigures& figures) { return figures.newest.run; });
    std::vector<PhaseChart::Bar> bars;
    for (const std::string& label : distinguishingLabels(newest))
        bars.push_back({oneLine(label), cases[bars.size()].newest.slot, cases[bars.size()].phases});
    phases_->setBars(std::move(bars));
    showHeadline();
    showSpeedup();
    time_->setMeasure(perTransition_->isChecked() ? Measure::TimePerTransition : Measure::Time, logAxis_->isChecked());
    loss_->setMeasure(Measure::Loss, true);
    time_->refresh();
    // Each in a turn of the event loop of its own, so that long runs do not add up to one long pause.
    QTimer::singleShot(25, phases_, [this] { phases_->refresh(); });
    QTimer::singleShot(45, loss_, [this] { loss_->refresh(); });
    explanation_->setText(time_->explanation() +
                          (drawsAllRuns_ ? "" : QString(" Last %1 repeats.").arg(kDrawnRepeats)));
}

}  // namespace gfnprof::ui
