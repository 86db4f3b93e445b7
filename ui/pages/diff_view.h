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

    /// Has the rows as they are sorted and filtered. Is empty while there is nothing to compare.
    std::optional<TraceReport> shownResult() const;
    report::Table shownTable() const { return table_->shownTable(); }
    std::string title() const { return base_.title() + " → " + shown_->title(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void loadBase();
    void compare();
    void compareCode();
    /// Offers only what both profiles have.
    void offerUnits(bool haveCode, bool haveKernels);

    const ProfileLoader* shown_;
    ProfileLoader base_;
    std::vector<ProfileChoice> sources_;
    std::optional<TraceReport> result_;
    QComboBox* picker_;
    QComboBox* unit_;
    QString pickedUnit_;
    QCheckBox* deviceTime_;
    QLabel* sentence_;
    ReportView* table_;
};

}  // namespace gfnprof::ui
