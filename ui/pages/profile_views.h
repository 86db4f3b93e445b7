#pragma once

#include <QComboBox>
#include <QLabel>
#include <QTabWidget>

#include "charts/flame_view.h"
#include "charts/memory_chart.h"
#include "charts/timeline_view.h"
#include "pages/code_view.h"
#include "pages/diff_view.h"

namespace gfnprof::ui {

/// The views of one profile, which all follow its loader.
class ProfileViews : public QTabWidget {
public:
    explicit ProfileViews(ProfileLoader& loader, QWidget* parent = nullptr);

    DiffView& diff() const { return *diff_; }
    void selectRange(trace::Range range);

    /// The table in view, as it is sorted and filtered.
    struct Export {
        std::string title;
        report::Table table;
        TraceReport json;
    };
    /// Throws std::runtime_error if there is none.
    Export tableToExport() const;

private:
    QWidget* buildTable();
    QWidget* buildSummary();
    QWidget* buildTimeline();
    QWidget* buildSwitches();
    void showSwitches();
    void showTrace();
    void showAnalysis();
    trace::Grouping grouping() const { return static_cast<trace::Grouping>(grouping_->currentIndex()); }

    ProfileLoader* loader_;
    trace::Range range_;
    CallTreeModel calls_;
    QComboBox* grouping_;
    QLabel* caption_;
    QLabel* findings_;
    ReportView* operators_;
    ReportView* phases_;
    ReportView* inRange_;
    TreeView* tree_;
    FlameView* flame_;
    TimelineView* timeline_;
    MemoryChart* memory_;
    DiffView* diff_;
    CodeView* code_;
    QCheckBox* frames_;
    QCheckBox* ownOnly_;
    QLabel* flameNote_;
};

}  // namespace gfnprof::ui
