#pragma once

#include <QLabel>
#include <QScrollArea>
#include <QTabBar>

#include "charts/figure_canvas.h"
#include "models/profile_loader.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// How the GPUs' time divides, above a table of their kernels, their matrix products or their idleness.
class GpuView : public QWidget {
    Q_OBJECT

public:
    explicit GpuView(QWidget* parent = nullptr);

    /// `caption` says what the analysis covers.
    void setAnalysis(const ProfileAnalysis& analysis, const std::string& caption);
    report::Table shownTable() const { return table_->shownTable(); }
    bool showsSplit() const;

Q_SIGNALS:
    void kernelPicked(const QString& name);

private:
    void showTable();

    FigureCanvas* chart_;
    QScrollArea* chartArea_;
    QTabBar* choice_;
    QLabel* caption_;
    ReportView* table_;
    std::vector<report::Table> tables_;  ///< One for each choice.
};

}  // namespace gfnprof::ui
