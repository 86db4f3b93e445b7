#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>

#include "config/request.h"
#include "library/library.h"
#include "models/run_feed.h"

namespace gfnprof::ui {

using FileWriter = std::function<void(const std::filesystem::path&)>;

/// Reads and writes runs off the UI thread.
class RunFiles : public QObject {
    Q_OBJECT

public:
    RunFiles(Library library, RunFeed& feed, QObject* parent = nullptr);

    /// Adds the runs of result files, and ticks them. A sweep's file is announced, and so are all traces together.
    void open(const QStringList& paths);
    void openSweep(const QString& path);
    void import(const QStringList& paths);
    void setNotes(const std::string& id, const Notes& notes);
    void deleteRuns(const std::vector<std::string>& ids);
    /// The latest deletion that has not been undone.
    void undoDelete();

    /// Reports whether `writer`, which runs on another thread, threw.
    void write(const QString& path, const QString& what, FileWriter writer);

Q_SIGNALS:
    /// The user has asked for something that may fail.
    void began();
    void tracesFound(const QStringList& paths);
    void sweepFound(const gfnprof::config::Request& request);
    void canUndoChanged(bool canUndo);
    void done(const QString& message);
    void failed(const QString& message);

private:
    struct Deletion {
        std::vector<std::string> ids;
        std::vector<std::string> ticked;
    };

    /// They join the runs that the user has ticked, and replace any others.
    void tick(const std::vector<std::string>& ids);
    Completion readSweep(const QString& path);
    void inBackground(std::function<Completion()> work);

    Library library_;
    RunFeed* feed_;
    std::vector<Deletion> deleted_;
    QThreadPool pool_;  ///< Last, so that it waits for its work, such as an export, while the rest still exists.
};

}  // namespace gfnprof::ui
