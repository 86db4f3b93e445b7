#pragma once

#include <QComboBox>
#include <QLabel>

#include "models/profile_loader.h"
#include "pages/item_views.h"

namespace gfnprof::ui {

/// The user's functions or lines by their time, and the source with the time of each line.
class CodeView : public QWidget {
public:
    explicit CodeView(QWidget* parent = nullptr);

    void setCode(SharedCode code, bool ownOnly, int slot);
    report::Table shownTable() const { return table_->shownTable(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildSource();
    void showTable();
    void showPickedRow();
    void showFile();

    SharedCode code_;
    bool ownOnly_ = true;
    std::vector<trace::CodeCost> costs_;
    QComboBox* unit_;
    QLabel* caption_;
    ReportView* table_;
    QComboBox* file_;
    TableModel* lines_;
    TableView* source_;
};

}  // namespace gfnprof::ui
