#pragma once

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include "models/run_store.h"
#include "models/run_tree_model.h"

namespace gfnprof::ui {

/// What is left to do on the UI thread once some work has ended on another. It may be empty.
using Completion = std::function<void()>;

/// Runs the store on a thread of its own, and carries the ticks there and the news back. The window's own runs come
/// this way too, so that all news of a run arrives in order.
class RunFeed : public QObject {
    Q_OBJECT

public:
    RunFeed(const Library& library, RunTreeModel& model, QObject* parent = nullptr);

    RunTreeModel& model() const { return *model_; }

    /// Calls `work` on the store's thread, and its completion once the model has the news, unless `context` has gone.
    void post(QObject* context, std::function<Completion(RunStore&)> work);
    void change(std::function<void(RunStore&)> work);
    /// Calls `then` once the tree has all that the library has now.
    void refresh(Completion then = {});
    /// Calls `then` once the ticked runs, too, have caught up with that.
    void whenSettled(Completion then);
    /// Calls `then` with the ticked runs, whole and as they are now, and with how they are compared.
    void withSnapshot(std::function<void(const RunSnapshot&, const compare::Options&)> then);

    void expect(const std::string& id);
    void conclude(const std::shared_ptr<Run>& run);
    void setOptions(const compare::Options& options);

Q_SIGNALS:
    void failed(const QString& message);

private:
    /// Of a burst of such changes, only the last is worked out.
    void changeIfLatest(std::atomic<int>& latest, std::function<void(RunStore&)> work);

    RunStore store_;
    RunTreeModel* model_;
    std::atomic<int> latestTicks_ = 0;
    std::atomic<int> latestOrder_ = 0;
    std::atomic<int> latestOptions_ = 0;
    QTimer pollTimer_;
    QThreadPool pool_;  ///< Comes last, so that it waits for its work while the store still exists.
};

}  // namespace gfnprof::ui
