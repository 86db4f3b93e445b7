#include "pages/compare_page.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QVBoxLayout>
#include <algorithm>

#include "compare/verdict.h"
#include "pages/widgets.h"

namespace gfnprof::ui {
namespace {

constexpr std::size_t kMostWarnings = 50;
constexpr const char* kNothingFinished = "Tick finished runs to compare, or run some.";

QPlainTextEdit* textView(const QString& name, const QString& description) {
    auto* view = new QPlainTextEdit;
    view->setObjectName(name);
    view->setAccessibleName(description);
    view->setReadOnly(true);
    view->setFrameShape(QFrame::NoFrame);
    return view;
}

/// Leaves the same text alone, so that it keeps its place and what is selected in it.
void setText(QPlainTextEdit& view, const QString& text) {
    if (view.toPlainText() != text) view.setPlainText(text);
}

}  // namespace

ComparePage::ComparePage(RunFeed& feed, QWidget* parent)
    : SelectionPage(feed, "docs/window.md#compare", parent),
      controls_(new CompareControls),
      more_(new QPushButton(iconOf(Icon::Run), QString("Run %1 more repeats").arg(compare::kEnoughRepeats))),
      noticeText_(plainLabel()),
      table_(new ReportView("cases")),
      verdict_(headingLabel("")),
      details_(textView("comparison details", "Why they differ")),
      views_(new QTabWidget),
      speedups_(new FigureView("speed-up chart", "Chart of speed-ups")),
      why_(new QWidget),
      parts_(new QComboBox),
      reasons_(new FigureView("reasons chart", "Chart of the reasons")),
      differences_(new ReportView("part differences")),
      boxes_(new FigureView("distribution chart", "Chart of distributions")),
      figures_(new ReportView("all figures")),
      warnings_(textView("warnings", "Warnings")) {
    setAdvice(kNothingFinished);
    more_->setObjectName("more repeats");
    more_->setToolTip("Runs the cases of the selected row's group again");
    connect(more_, &QPushButton::clicked, this,
            [this] { Q_EMIT repeatsRequested(worthRepeating_, compare::kEnoughRepeats); });
    connect(controls_, &CompareControls::changed, this, [this] { this->feed().setOptions(controls_->options()); });

    auto* heading = new QHBoxLayout;
    heading->addWidget(controls_);
    heading->addStretch();
    heading->addWidget(more_);
    auto* splitter = splitter_ = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(buildVerdicts());
    splitter->addWidget(buildViews());
    splitter->setSizes({530, 450});
    auto* column = new QVBoxLayout(content());
    column->setContentsMargins(12, 6, 12, 4);
    column->addLayout(heading);
    column->addWidget(buildNotice());
    column->addWidget(splitter, 1);
}

QWidget* ComparePage::buildNotice() {
    auto* apart = new QPushButton(iconOf(Icon::Compare), "Compare the sweeps");
    apart->setObjectName("compare pooled sweeps");
    connect(apart, &QPushButton::clicked, this, [this] { setSweepsApart(true); });
    noticeText_->setObjectName("pooled notice");
    notice_ = tintedFrame(kAccent);
    auto* row = new QHBoxLayout(notice_);
    row->setContentsMargins(8, 2, 2, 2);
    row->addWidget(noticeText_, 1);
    row->addWidget(apart);
    return notice_;
}

QWidget* ComparePage::buildVerdicts() {
    table_->showAllColumns(true);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                const int row = table_->proxy()->mapToSource(current).row();
                if (isFilling_ || row < 0 || row >= std::ssize(runOfRow_)) return;
                pickedRun_ = runOfRow_[row];
                renew();
            });
    verdict_->setObjectName("verdict");
    verdict_->setWordWrap(true);
    verdict_->setContentsMargins(4, 6, 4, 0);
    auto* left = new QWidget;
    auto* column = new QVBoxLayout(left);
    column->setContentsMargins(0, 0, 6, 0);
    column->setSpacing(2);
    column->addWidget(table_, 3);
    column->addWidget(verdict_);
    column->addWidget(details_, 1);
    return left;
}

QWidget* ComparePage::buildViews() {
    parts_->setObjectName("parts");
    parts_->setAccessibleName("What the difference is divided into");
    parts_->addItems({"By lines or phases", "By phases", "By operators", "By lines", "By functions", "By kernels"});
    auto* shown = new QStackedWidget;
    shown->addWidget(reasons_);
    shown->addWidget(differences_);
    auto* asTable = new QCheckBox("All parts, as a table");
    connect(asTable, &QCheckBox::toggled, shown, &QStackedWidget::setCurrentIndex);
    auto* grid = new QGridLayout(why_);
    grid->setContentsMargins(0, 4, 0, 0);
    grid->addWidget(parts_, 0, 0, Qt::AlignLeft);
    grid->addWidget(asTable, 0, 1, Qt::AlignRight);
    grid->addWidget(shown, 1, 0, 1, 2);
    for (FigureView* view : {speedups_, boxes_}) view->setContentsMargins(4, 6, 0, 0);
    figures_->showAllColumns(true);
    differences_->setTextElideMode(Qt::ElideRight);
    views_->setObjectName("compare views");
    views_->setDocumentMode(true);
    views_->addTab(speedups_, "Speed-up");
    views_->addTab(why_, "Why");
    views_->addTab(boxes_, "Distribution");
    views_->addTab(figures_, "All figures");
    views_->addTab(warnings_, "");
    connect(views_, &QTabWidget::currentChanged, this, [this] { renew(); });
    connect(parts_, &QComboBox::currentIndexChanged, this, [this] { renew(); });
    for (const FigureView* view : {speedups_, reasons_, boxes_})
        connect(view, &FigureView::viewChanged, this, [this] { renew(); });
    return views_;
}

FigureView* ComparePage::figureInView() const {
    return views_->currentWidget() == why_ ? reasons_ : qobject_cast<FigureView*>(views_->currentWidget());
}

figure::Request ComparePage::figureRequest() const {
    if (figureInView() == boxes_) return {.kind = figure::Kind::Distribution};
    if (figureInView() != reasons_) return {.kind = figure::Kind::Speedup};
    return {.kind = figure::Kind::Reasons,
            .parts = static_cast<figure::Parts>(parts_->currentIndex()),
            .candidate = reasons_->figure().request.candidate};
}

SelectionPage::Work ComparePage::prepare() {
    FigureView* view = figureInView();
    return [this, view, wanted = view != nullptr ? view->inView(figureRequest()) : figure::Request(),
            known = shownRevision_, picked = pickedRun_,
            parts = static_cast<figure::Parts>(parts_->currentIndex())](Selection& selection) -> Completion {
        if (selection.comparison().rows.empty()) {
            const bool isWaiting = std::ranges::count(selection.runs(), Status::Running, &Run::status) > 0;
            return [this, isWaiting] {
                setAdvice(isWaiting ? "The comparison appears once a repeat has finished. Live has the figures so far."
                                    : kNothingFinished);
            };
        }
        const auto overview = selection.revision() != known ? std::optional(overviewOf(selection)) : std::nullopt;
        const CompareDetails details = detailsOf(selection, picked, parts);
        figure::Request request = wanted;
        request.candidate = selection.comparison().rows[details.row].candidate->first().id;
        return [this, view, overview, details, revision = selection.revision(),
                made = view != nullptr ? selection.figure(request) : figure::Figure()] {
            const QScopedValueRollback filling(isFilling_, true);
            setAdvice({});
            shownRevision_ = revision;
            if (overview) showOverview(*overview);
            showDetails(details);
            if (overview)
                table_->setCurrentIndex(table_->proxy()->mapFromSource(
                    table_->proxy()->sourceModel()->index(static_cast<int>(details.row), 0)));
            if (view != nullptr) view->setFigure(made);
        };
    };
}

void ComparePage::showOverview(const CompareOverview& overview) {
    runOfRow_ = overview.runOfRow;
    controls_->setBaselines(overview);
    notice_->setVisible(!overview.pooledNotice.isEmpty());
    noticeText_->setText(overview.pooledNotice);
    table_->setTable(overview.verdicts);
    table_->setMaximumHeight(table_->heightOfRows());
    if (const int lacking = table_->horizontalHeader()->length() - table_->viewport()->width(); lacking > 0) {
        const int left = std::min(splitter_->sizes().front() + lacking + 20, splitter_->width() * 64 / 100);
        splitter_->setSizes({left, splitter_->width() - left});
    }
    figures_->setTable(overview.figures);
    QStringList warnings;
    for (const std::string& warning :
         std::span(overview.warnings).first(std::min(overview.warnings.size(), kMostWarnings)))
        warnings << "⚠ " + oneLine(warning);
    if (overview.warnings.size() > kMostWarnings) warnings << "`gfnprof compare` lists the others.";
    setText(*warnings_, warnings.join("\n\n"));
    views_->setTabText(views_->indexOf(warnings_), QString("⚠ Warnings (%1)").arg(overview.warnings.size()));
    views_->setTabVisible(views_->indexOf(warnings_), !warnings.isEmpty());
}

void ComparePage::showDetails(const CompareDetails& details) {
    verdict_->setText(details.verdict);
    setTone(*verdict_, details.tone);
    setText(*details_, details.explanation);
    differences_->setTable(details.differences);
    worthRepeating_ = details.worthRepeating;
    more_->setVisible(!worthRepeating_.runs.empty());
}

}  // namespace gfnprof::ui
