#pragma once

#include <QLabel>
#include <QTabWidget>
#include <QTextBrowser>

#include "charts/timeline_view.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// The timeline with its search, the tables of the picked range and the details of the picked call.
class TimelinePane : public QWidget {
    Q_OBJECT

public:
    explicit TimelinePane(QWidget* parent = nullptr);

    /// Null for none.
    void setTrace(std::shared_ptr<const LoadedTrace> loaded);
    void setSelection(trace::Range range) { timeline_->setSelection(range); }
    void setTables(report::Table operators, report::Table kernels);
    report::Table shownTable() const;
    void reveal(trace::Range range, trace::SpanRef call);
    /// Searches for the text, and goes to its first match.
    void find(const QString& text);

Q_SIGNALS:
    void partPicked(gfnprof::trace::Part part);

private:
    QLayout* buildSearch();
    void search();
    /// Goes this many matches on, or back.
    void stepThroughMatches(int count);
    void showDetails();

    std::shared_ptr<const LoadedTrace> loaded_;
    std::shared_ptr<const CallSearch> matches_;
    std::optional<std::ptrdiff_t> match_;  ///< The one that was gone to last.
    TimelineView* timeline_;
    QLineEdit* query_;
    QLabel* count_;
    QTabWidget* tables_;
    ReportView* operators_;
    ReportView* kernels_;
    QTextBrowser* details_;
};

}  // namespace gfnprof::ui
