#include "pages/timeline_pane.h"

#include <QShortcut>
#include <QSplitter>
#include <utility>

#include "base/text.h"
#include "pages/widgets.h"
#include "report/call_details.h"

namespace gfnprof::ui {

TimelinePane::TimelinePane(QWidget* parent)
    : QWidget(parent),
      timeline_(new TimelineView),
      query_(new QLineEdit),
      count_(new QLabel),
      tables_(new QTabWidget),
      operators_(new ReportView("operators in range")),
      kernels_(new ReportView("kernels in range")),
      details_(new QTextBrowser) {
    setFocusProxy(timeline_);
    tables_->setDocumentMode(true);
    tables_->setTabBarAutoHide(true);
    tables_->addTab(operators_, "Operators");
    kernels_->setParent(tables_);
    kernels_->hide();
    details_->setObjectName("call details");
    details_->setAccessibleName("Details of the picked call");
    details_->setFrameShape(QFrame::NoFrame);
    connect(timeline_, &TimelineView::callPicked, this, &TimelinePane::showDetails);
    connect(timeline_, &TimelineView::rangePicked, this, [this](trace::Part part, bool isOnGpu) {
        if (!part.isWhole()) tables_->setCurrentWidget(isOnGpu ? kernels_ : operators_);
        Q_EMIT partPicked(part);
    });

    auto* below = new QSplitter;
    below->addWidget(tables_);
    below->addWidget(details_);
    below->setSizes({650, 330});
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(timeline_);
    splitter->addWidget(below);
    splitter->setSizes({330, 130});
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->addLayout(buildSearch());
    column->addWidget(splitter, 1);
    showDetails();
}

QLayout* TimelinePane::buildSearch() {
    query_->setObjectName("timeline search");
    query_->setAccessibleName("Search the timeline");
    query_->setPlaceholderText("Find a call or kernel  ( / )");
    query_->setToolTip("Enter goes to the next match, and Shift+Enter to the one before");
    query_->setClearButtonEnabled(true);
    query_->setFixedWidth(220);
    count_->setObjectName("matches");
    connect(query_, &QLineEdit::textChanged, this, &TimelinePane::search);
    connect(query_, &QLineEdit::returnPressed, this, [this] { stepThroughMatches(1); });
    new QShortcut({Qt::SHIFT | Qt::Key_Return}, query_, this, [this] { stepThroughMatches(-1); }, Qt::WidgetShortcut);
    new QShortcut(
        {Qt::Key_Slash}, timeline_, this, [this] { query_->setFocus(Qt::ShortcutFocusReason); }, Qt::WidgetShortcut);
    QLabel* help = plainLabel(
        "Wheel or W, S: zoom.  A, D: move.  F: fit.  Click: details.  Drag or double-click: pick a range.", true);
    help->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* row = new QHBoxLayout;
    row->addWidget(query_);
    row->addWidget(count_);
    row->addWidget(help, 1);
    return row;
}

void TimelinePane::setTrace(std::shared_ptr<const LoadedTrace> loaded) {
    loaded_ = std::move(loaded);
    timeline_->setTrace(loaded_);
    if (loaded_ && loaded_->trace.has(trace::Track::Type::Stream)) {
        if (tables_->count() == 1) tables_->addTab(kernels_, "Kernels");
    } else {
        tables_->removeTab(1);
    }
    search();
}

void TimelinePane::setTables(report::Table operators, report::Table kernels) {
    kernels.caption = operators.caption;
    operators_->setTable(std::move(operators));
    kernels_->setTable(std::move(kernels));
}

report::Table TimelinePane::shownTable() const {
    return (tables_->currentWidget() == kernels_ ? kernels_ : operators_)->shownTable();
}

void TimelinePane::reveal(trace::Range range, trace::SpanRef call) {
    query_->clear();
    timeline_->reveal(range, call);
}

void TimelinePane::find(const QString& text) {
    query_->setText(text);
    query_->setCursorPosition(0);
    stepThroughMatches(1);
}

void TimelinePane::search() {
    const QString text = query_->text().trimmed();
    matches_ = loaded_ && !text.isEmpty() ? std::make_shared<const CallSearch>(*loaded_, text) : nullptr;
    match_.reset();
    count_->setText(matches_ ? qt(text::grouped(std::ssize(matches_->calls)) + " found") : "");
    timeline_->setMatches(matches_);
}

void TimelinePane::stepThroughMatches(int count) {
    if (!matches_ || matches_->calls.empty()) return;
    const std::ptrdiff_t all = std::ssize(matches_->calls);
    const std::ptrdiff_t next = (match_.value_or(count > 0 ? -1 : 0) + count + all) % all;
    match_ = next;
    const trace::SpanRef call = matches_->calls[next];
    timeline_->reveal(trace::Range::of(loaded_->trace[call]), call);
    count_->setText(qt(text::grouped(next + 1) + " of " + text::grouped(all)));
}

void TimelinePane::showDetails() {
    constexpr qsizetype kLongestValue = 2000;
    const trace::SpanRef call = timeline_->pickedCall();
    details_->setVisible(static_cast<bool>(call));
    if (!call) return;
    auto details = report::detailsOfCall(loaded_->trace, call);
    // A long name would push the numbers out of sight.
    if (details.front().second.size() > 60) std::ranges::rotate(details, details.begin() + 1);
    QString html;
    for (const auto& [title, value] : details)
        html += "<b>" + qt(title) + ":</b> " + oneLine(value).left(kLongestValue).toHtmlEscaped() + "<br>";
    details_->setHtml(html);
}

}  // namespace gfnprof::ui
