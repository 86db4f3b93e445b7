#pragma once

#include <QPlainTextEdit>
#include <QSplitter>
#include <QTabWidget>

#include "pages/compare_controls.h"
#include "pages/figure_view.h"
#include "pages/item_views.h"
#include "pages/page.h"

namespace gfnprof::ui {

/// Which is faster, how sure, and why?
class ComparePage : public SelectionPage {
    Q_OBJECT

public:
    explicit ComparePage(RunFeed& feed, QWidget* parent = nullptr);

    figure::Request figureRequest() const override;
    void setSweepsApart(bool areApart) { controls_->setSweepsApart(areApart); }

Q_SIGNALS:
    /// The same cases again, this many times each.
    void repeatsRequested(const gfnprof::ui::RunSnapshot& cases, int repeats);

protected:
    Work prepare() override;

private:
    QWidget* buildVerdicts();
    QWidget* buildViews();
    QWidget* buildNotice();
    /// Is null while a table is in view.
    FigureView* figureInView() const;
    void showOverview(const CompareOverview& overview);
    void showDetails(const CompareDetails& details);

    std::uint64_t shownRevision_ = 0;
    std::vector<std::string> runOfRow_;
    std::string pickedRun_;  ///< Is empty until the user has selected a row.
    bool isFilling_ = false;
    RunSnapshot worthRepeating_;

    CompareControls* controls_;
    QPushButton* more_;
    QWidget* notice_ = nullptr;
    QLabel* noticeText_;
    ReportView* table_;
    QLabel* verdict_;
    QPlainTextEdit* details_;
    QSplitter* splitter_ = nullptr;
    QTabWidget* views_;
    FigureView* speedups_;
    QWidget* why_;
    QComboBox* parts_;
    FigureView* reasons_;
    ReportView* differences_;
    FigureView* boxes_;
    ReportView* figures_;
    QPlainTextEdit* warnings_;
};

}  // namespace gfnprof::ui
