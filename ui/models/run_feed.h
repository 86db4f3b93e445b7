#pragma once

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include "library/follower.h"
#include "models/run_list_model.h"

namespace gfnprof::ui {

/// Keeps the list of runs up with the library. The window's own runs come this way too, so that all news of a run
/// arrives in order, from one thread.
class RunFeed : public QObject {
    Q_OBJECT

public:
    RunFeed(const Library& library, RunListModel& model, QObject* parent = nullptr);

    /// Calls `then` once the list has all that the library has now.
    void refresh(std::function<void()> then = {}) { read({}, std::move(then)); }
    /// Says that a run is of the window's own sweep, whose runs stay ticked together.
    void expect(const std::string& id);
    /// Takes the engine's record of such a run at its end. The library lacks a test run, and what a full disk refused.
    void conclude(const std::shared_ptr<Run>& run);

Q_SIGNALS:
    void failed(const QString& message);

private:
    /// Polls the library, and then has the runs that `loadWhole` gives replace the listed ones.
    void read(std::function<std::vector<Run>()> loadWhole, std::function<void()> then = {});
    void take(LibraryNews news);
    void loadDetails();

    Library library_;
    LibraryFollower follower_;
    RunListModel* model_;
    std::string openedAt_ = timestamp();
    std::set<std::string> ownRuns_;
    std::vector<std::string> needingDetails_;
    QTimer pollTimer_;
    QTimer summaryTimer_;
    QThreadPool pool_;  ///< Comes last, so that it waits for a poll while the follower still exists.
};

}  // namespace gfnprof::ui
