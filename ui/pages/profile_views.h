#pragma once

#include <QComboBox>
#include <QLabel>
#include <QTabWidget>

#include "charts/flame_view.h"
#include "charts/memory_chart.h"
#include "pages/code_view.h"
#include "pages/diff_view.h"
#include "pages/findings_view.h"
#include "pages/gpu_view.h"
#include "pages/ranks_view.h"
#include "pages/timeline_pane.h"

namespace gfnprof::ui {

/// The views of one profile, which all follow its loader.
class ProfileViews : public QTabWidget {
public:
    explicit ProfileViews(ProfileLoader& loader, QWidget* parent = nullptr);

    DiffView& diff() const { return *diff_; }
    void selectPart(trace::Part part);

    /// The table in view, as it is sorted and filtered.
    struct Export {
        std::string title;
        report::Table table;
        TraceReport json;
        std::optional<figure::Figure> figure;  ///< Takes the place of the table in a picture.
    };
    /// Throws std::runtime_error if there is none.
    Export tableToExport() const;

private:
    QWidget* buildTable();
    QWidget* buildSummary();
    QWidget* buildSwitches();
    void showSwitches();
    void showTrace();
    void showAnalysis();
    void showFlame();
    /// Puts a view first, or takes it away.
    void offer(QWidget* view, const QString& title, bool isOffered);
    void showEvidence(const report::Evidence& evidence);
    std::string caption() const;
    trace::Grouping grouping() const { return static_cast<trace::Grouping>(grouping_->currentIndex()); }

    ProfileLoader* loader_;
    trace::Part part_;
    std::optional<report::Evidence> awaited_;  ///< It is in a rank that is being loaded.
    CallTreeModel calls_;
    QComboBox* grouping_;
    QLabel* caption_;
    FindingsView* findings_;
    ReportView* operators_;
    ReportView* phases_;
    TreeView* tree_;
    FlameView* flame_;
    TimelinePane* timeline_;
    GpuView* gpu_;
    RanksView* ranks_;
    MemoryChart* memory_;
    DiffView* diff_;
    CodeView* code_;
    QCheckBox* frames_;
    QCheckBox* ownOnly_;
    QCheckBox* gpuTime_;
    QLabel* flameNote_;
};

}  // namespace gfnprof::ui
