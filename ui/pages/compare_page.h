#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QPlainTextEdit>
#include <QTabWidget>

#include "charts/panel_chart.h"
#include "pages/item_views.h"
#include "pages/page.h"

namespace gfnprof::ui {

/// Which is faster, how sure, and why?
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(const RunListModel& model, QWidget* parent = nullptr);
    compare::Options options() const;

Q_SIGNALS:
    /// The same cases again, this many times each.
    void repeatsRequested(const std::vector<const gfnprof::Run*>& cases, int repeats);

protected:
    QString setRuns(const ShownRuns& runs) override;
    void redraw() override;

private:
    QLayout* buildControls();
    void compare();
    void showRow();
    void askForRepeats();

    RunSnapshot runs_;
    RunSnapshot compared_;  ///< Keeps alive what the comparison refers to.

    bool stale_ = true;
    compare::Comparison comparison_;
    QComboBox* baseline_;
    QDoubleSpinBox* noise_;
    QLineEdit* targetL1_;
    QLineEdit* targetLoss_;
    QCheckBox* sweepsApart_;
    QPushButton* more_;
    ReportView* table_;
    QLabel* verdict_;
    QPlainTextEdit* details_;
    PanelChart* speedups_;
    PanelChart* boxes_;
    QTabWidget* views_;
    ReportView* lines_;
    ReportView* functions_;
    ReportView* phases_;
    ReportView* operators_;
};

}  // namespace gfnprof::ui
