#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "models/profile_loader.h"
#include "pages/item_views.h"
#include "report/trace_report.h"

namespace gfnprof::ui {

/// How the profile that is shown differs, per step, from another.
class DiffView : public QWidget {
public:
    explicit DiffView(const ProfileLoader& shown, QWidget* parent = nullptr);

    /// All that could be the base, the shown one included.
    void setSources(const std::vector<ProfileChoice>& sources);

    /// Empty while there is nothing to compare.
    const std::optional<TraceReport>& result() const { return result_; }
    report::Table shownTable() const { return table_->shownTable(); }
    std::string title() const { return base_.source().title + " → " + shown_->source().title; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void loadBase();
    void compare();
    void compareCode();

    const ProfileLoader* shown_;
    ProfileLoader base_;
    std::vector<ProfileChoice> sources_;
    std::optional<TraceReport> result_;
    QComboBox* picker_;
    QComboBox* unit_;
    QCheckBox* deviceTime_;
    QLabel* sentence_;
    ReportView* table_;
};

}  // namespace gfnprof::ui
