#include "pages/live_page.h"

#include <algorithm>

#include "base/text.h"
#include "pages/widgets.h"
#include "report/labels.h"
#include "report/remarks.h"

namespace gfnprof::ui {

LivePage::LivePage(const RunListModel& model, QWidget* parent)
    : Page(model, parent),
      title_(plainLabel()),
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
    time_->setRuns(runs);
    phases_->setRuns(runs);
    loss_->setRuns(runs);
    legend_->setRuns(runs);
    if (runs.empty()) return "Choose cases on the left and run them, or tick earlier runs in the list below.";
    const auto hasPoints = [](const ShownRun& shown) {
        return shown.run->status == Status::Running || Curve(*shown.run, Measure::Time).size() > 0;
    };
    if (std::ranges::any_of(runs, hasPoints)) return {};
    return "The ticked runs have no iterations.\n" + qt(runs.back().run->reason);
}

void LivePage::showHeadline(const Run& run) const {
    const std::string state = run.status == Status::Completed ? "" : " (" + toText(run.status) + ")";
    title_->setText(qt(fullLabel(run) + state));
    const Summary& summary = run.summary;
    const QString unit = summary.iterations > 0 ? " ms" : "";
    median_.value->setText(number(summary.medianMs) + unit);
    median_.caption->setText("median of " + qt(text::grouped(summary.iterations)));
    p95_.value->setText(number(summary.p95Ms) + unit);
    throughput_.value->setText(qt(text::metric(summary.transitionsPerS)));

    const std::string note = text::sentences(remarksOn(run));
    remarks_->setVisible(!note.empty());
    remarks_->setText(qt(note));
    remarks_->setToolTip(plainToolTip(qt(run.prepared ? text::join(run.prepared->compiled.breakReasons, "\n") : "")));

    const auto versus = model().versusEagerOf(run);
    speedup_.value->setVisible(versus.has_value());
    speedup_.caption->setVisible(versus.has_value());
    if (!versus) return;
    speedup_.value->setText(number(versus->speedup) + "× eager");
    speedup_.caption->setText(qt("compiled in " + text::duration(run.prepared ? run.prepared->compiled.seconds : kNaN) +
                                 "; pays off: " + payoffText(versus->payoffIterations)));
}

void LivePage::redraw() {
    if (runs_.empty()) return;
    showHeadline(*runs_.back().run);
    time_->setMeasure(perTransition_->isChecked() ? Measure::TimePerTransition : Measure::Time, logAxis_->isChecked());
    loss_->setMeasure(Measure::Loss, true);
    time_->refresh();
    // Each in a turn of the event loop of its own, so that long runs do not add up to one long pause.
    QTimer::singleShot(25, phases_, [this] { phases_->refresh(); });
    QTimer::singleShot(45, loss_, [this] { loss_->refresh(); });
    explanation_->setText(time_->explanation());
}

}  // namespace gfnprof::ui
