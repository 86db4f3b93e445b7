#pragma once

#include <QProgressBar>
#include <functional>

#include "library/library.h"
#include "pages/page.h"
#include "pages/profile_views.h"
#include "pages/widgets.h"

namespace gfnprof::ui {

/// Where does the time go? For the ticked runs that have a profile, and for the traces that were opened.
class ProfilePage : public Page {
    Q_OBJECT

public:
    ProfilePage(const RunTreeModel& model, Library library, QWidget* parent = nullptr);
    ~ProfilePage() override;

    figure::Request figureRequest() const override { return {.kind = figure::Kind::Operators}; }
    /// Several open as one job, or each by itself if they turn out to be unrelated.
    void openTraces(const QStringList& paths);
    bool hasTable() const { return !sources_.empty(); }
    /// What writes the table in view, in the format of the path's extension, on any thread. Throws std::runtime_error.
    std::function<void(const std::filesystem::path&)> tableWriter(const QString& path);

Q_SIGNALS:
    void openRequested();
    void sourcesChanged();

protected:
    void showEvent(QShowEvent* /*event*/) override { load(false); }

private:
    /// Lists the profiles again.
    void follow();
    void load(bool again);
    void showState();
    void closeTrace();
    void addTraces(const QStringList& paths);
    void openEachByItself();

    const RunTreeModel* model_;
    Library library_;
    ProfileLoader loader_;
    std::vector<ProfileChoice> traces_;
    std::vector<ProfileChoice> sources_;
    QString pickedKey_;
    QComboBox* picker_;
    QComboBox* rank_;
    QPushButton* close_;
    QLabel* headline_;
    QPushButton* clearRange_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    Banner* notice_;
    ProfileViews* views_;
};

}  // namespace gfnprof::ui
