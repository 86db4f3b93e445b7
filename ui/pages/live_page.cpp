#include "pages/live_page.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "compare/caption.h"
#include "models/compare_summary.h"
#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

using figure::Kind;

constexpr std::array kKindsOfTabs{Kind::Iterations, Kind::Phases, Kind::Loss};
constexpr const char* kNothingTicked = "Choose cases in the form and run them, or tick earlier runs in the list below.";

/// Gives what to say if there is nothing to draw.
QString adviceFor(const compare::Runs& runs) {
    if (runs.empty()) return kNothingTicked;
    const auto hasPoints = [](const Run* run) { return run->status == Status::Running || run->iterationsMade() > 0; };
    return std::ranges::any_of(runs, hasPoints)
               ? ""
               : "The ticked runs have no iterations.\n" + oneLine(runs.back()->reason);
}

figure::Figure figureSoFar(Selection& selection, const figure::Request& request) {
    figure::Figure made =
        selection.figure(request, request.kind == Kind::Phases ? casesSoFar(selection) : selection.comparison());
    const bool isWaiting = std::ranges::count(selection.runs(), Status::Running, &Run::status) > 0;
    if (made.panels.empty() && isWaiting)
        made.key = request.kind == Kind::Iterations ? "Waiting for the first iteration…" : "";
    return made;
}

}  // namespace

LivePage::LivePage(RunFeed& feed, QWidget* parent)
    : SelectionPage(feed, "docs/window.md#live", parent),
      title_(plainLabel()),
      notice_(plainLabel({}, true)),
      shown_(tabBar("live view", {"Time", "Phases", "Loss"})),
      perTransition_(new QCheckBox("Per transition")),
      logAxis_(new QCheckBox("Log axis")),
      verdict_(plainLabel()),
      remarks_(plainLabel({}, true)),
      main_(new FigureView("time chart", "Chart of the ticked cases")),
      lower_(new QWidget),
      phases_(new FigureView("phase chart", "Chart of phases")),
      loss_(new FigureView("loss chart", "Chart of the loss")) {
    setAdvice(kNothingTicked);
    notice_->setObjectName("live notice");
    perTransition_->setObjectName("per transition");
    perTransition_->setToolTip(
        "Trajectories lengthen as the policy learns. This divides each iteration's time by its transitions.");
    logAxis_->setObjectName("log axis");
    connect(shown_, &QTabBar::currentChanged, this, [this] { renew(); });
    for (const FigureView* view : {main_, phases_, loss_})
        connect(view, &FigureView::viewChanged, this, [this] { renew(); });

    auto* heading = new QHBoxLayout;
    heading->setSpacing(12);
    heading->addWidget(shown_);
    heading->addWidget(title_, 1);
    for (QCheckBox* box : {perTransition_, logAxis_}) {
        heading->addWidget(box);
        connect(box, &QCheckBox::toggled, this, [this] { renew(); });
    }
    auto* lower = new QHBoxLayout(lower_);
    lower->setContentsMargins({});
    lower->setSpacing(18);
    lower->addWidget(phases_, 3);
    lower->addWidget(loss_, 2);
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 6, 12, 4);
    column->addLayout(heading);
    column->addWidget(notice_);
    column->addWidget(buildHeadline());
    column->addWidget(main_, 3);
    column->addWidget(lower_, 2);
}

QWidget* LivePage::buildHeadline() {
    remarks_->setObjectName("remarks");
    verdict_->setObjectName("live verdict");
    for (QLabel* label : {remarks_, verdict_}) label->setWordWrap(true);
    auto* tiles = new QHBoxLayout;
    tiles->setSpacing(32);
    median_ = addTile(*tiles, "median");
    p95_ = addTile(*tiles, "p95");
    throughput_ = addTile(*tiles, "transitions/s");
    speedup_ = addTile(*tiles, "speed-up");
    tiles->addStretch();
    auto* column = new QVBoxLayout(headline_ = new QWidget);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addLayout(tiles);
    column->addWidget(verdict_);
    column->addWidget(remarks_);
    return headline_;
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

figure::Request LivePage::requestFor(Kind kind) const {
    return {.kind = kind,
            .logarithmic = kind == Kind::Iterations && logAxis_->isChecked(),
            .perTransition = kind == Kind::Iterations && perTransition_->isChecked(),
            .asShares = kind == Kind::Phases};
}

figure::Request LivePage::figureRequest() const {
    return requestFor(shown_->isHidden() ? Kind::Iterations : kKindsOfTabs.at(shown_->currentIndex()));
}

SelectionPage::Work LivePage::prepare() {
    return [this, ofGroups = main_->inView(requestFor(kKindsOfTabs.at(shown_->currentIndex()))),
            time = main_->inView(requestFor(Kind::Iterations)), phases = phases_->inView(requestFor(Kind::Phases)),
            loss = loss_->inView(requestFor(Kind::Loss))](Selection& selection) -> Completion {
        if (const QString advice = adviceFor(selection.runs()); !advice.isEmpty())
            return [this, advice] { setAdvice(advice); };
        const QString pooling = describePooling(selection.comparison());
        if (selection.facets().all().size() <= 1) {
            return [this, pooling, headline = headlineOf(selection), timeFigure = figureSoFar(selection, time),
                    phaseFigure = figureSoFar(selection, phases), lossFigure = figureSoFar(selection, loss)] {
                showPooling(pooling);
                showOneGroup(headline, timeFigure, phaseFigure, lossFigure);
            };
        }
        figure::Figure made = figureSoFar(selection, ofGroups);
        if (ofGroups.kind == Kind::Iterations) made.key = text::sentences({made.key, addVerdicts(made, selection)});
        return [this, pooling, title = oneLine(compare::titleOf(selection.runs())), made] {
            showPooling(pooling);
            showGroups(title, made);
        };
    };
}

void LivePage::showPooling(const QString& pooling) {
    notice_->setVisible(!pooling.isEmpty());
    notice_->setText(pooling + " Compare sweeps, below, sets them against each other.");
}

void LivePage::setHasGroups(bool hasGroups) {
    setAdvice({});
    shown_->setVisible(hasGroups);
    headline_->setVisible(!hasGroups);
    lower_->setVisible(!hasGroups);
    for (QCheckBox* box : {perTransition_, logAxis_}) box->setVisible(figureRequest().kind == Kind::Iterations);
}

void LivePage::showGroups(const QString& title, figure::Figure figure) {
    setHasGroups(true);
    title_->setText(title);
    // Times that are far apart have a logarithmic axis anyway.
    if (!logAxis_->isChecked() && !figure.panels.empty() && figure.panels.front().y.isLogarithmic) logAxis_->hide();
    main_->setFigure(std::move(figure));
}

void LivePage::showOneGroup(const Headline& headline, figure::Figure time, figure::Figure phases, figure::Figure loss) {
    setHasGroups(false);
    title_->setText(oneLine(headline.title));
    median_.value->setText(qt(headline.median));
    median_.caption->setText(qt(headline.medianCaption));
    p95_.value->setText(qt(headline.p95));
    throughput_.value->setText(qt(headline.throughput));
    for (QLabel* label : {speedup_.value, speedup_.caption, verdict_}) label->setVisible(!headline.speedup.empty());
    speedup_.value->setText(qt(headline.speedup));
    speedup_.caption->setText(qt(headline.speedupCaption));
    setTone(*speedup_.value, headline.tone);
    verdict_->setText(oneLine(headline.verdict));
    remarks_->setVisible(!headline.remarks.empty());
    remarks_->setText(oneLine(headline.remarks));
    remarks_->setToolTip(plainToolTip(qt(headline.breakReasons)));

    // The chart above them has the key and the cases' legend.
    phases.key = loss.key = "";
    loss.legend.clear();
    loss_->setVisible(!loss.panels.empty());
    main_->setFigure(std::move(time));
    phases_->setFigure(std::move(phases));
    loss_->setFigure(std::move(loss));
}

}  // namespace gfnprof::ui
