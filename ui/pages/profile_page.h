#pragma once

#include "models/operator_model.h"
#include "pages/page.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

/// Where does the time go?
class ProfilePage : public Page {
public:
    explicit ProfilePage(const RunListModel& model, QWidget* parent = nullptr);

    bool hasTable() const { return picker_->current() != nullptr; }
    /// The top rows, as they are sorted and filtered.
    QImage drawTableFigure();

protected:
    QString setRuns(const ShownRuns& runs) override;
    void redraw() override;

private:
    OperatorModel operators_;
    std::string shownId_;
    RunPicker* picker_;
    QLabel* caption_;
    TableView* table_;
};

}  // namespace gfnprof::ui
