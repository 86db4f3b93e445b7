#pragma once

#include <QLabel>

#include "charts/figure_canvas.h"
#include "models/loaded_trace.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// The ranks of a job side by side: their steps, their waits and their GPUs.
class RanksView : public QWidget {
    Q_OBJECT

public:
    explicit RanksView(QWidget* parent = nullptr);

    /// Null for none.
    void setJob(std::shared_ptr<const LoadedJob> job);
    report::Table shownTable() const { return table_->shownTable(); }

Q_SIGNALS:
    void rankPicked(std::size_t index);

private:
    std::shared_ptr<const LoadedJob> job_;
    FigureCanvas* times_;
    FigureCanvas* gpus_;
    QLabel* caption_;
    ReportView* table_;
};

}  // namespace gfnprof::ui
