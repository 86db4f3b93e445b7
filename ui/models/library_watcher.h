#pragma once

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include "library/follower.h"
#include "models/run_list_model.h"

namespace gfnprof::ui {

/// Lists the library, and then keeps the list up with what scripts and the command line write there.
class LibraryWatcher : public QObject {
    Q_OBJECT

public:
    LibraryWatcher(const Library& library, RunListModel& model, QObject* parent = nullptr);

Q_SIGNALS:
    void failed(const QString& message);

private:
    void poll();
    void take(LibraryNews news);

    LibraryFollower follower_;
    RunListModel* model_;
    std::string openedAt_ = timestamp();
    QTimer timer_;
    QThreadPool pool_;  ///< Last, so that it waits for a poll while the follower still exists.
};

}  // namespace gfnprof::ui
