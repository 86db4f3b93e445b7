#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>

#include "compare/comparison.h"
#include "config/request.h"
#include "library/library.h"
#include "models/run_feed.h"

namespace gfnprof::ui {

using FileWriter = std::function<void(const std::filesystem::path&)>;

/// Reads and writes the list's runs off the UI thread.
class RunFiles : public QObject {
    Q_OBJECT

public:
    RunFiles(Library library, RunListModel& model, RunFeed& feed, QObject* parent = nullptr);

    /// Adds the runs of result files, and ticks them instead of the others. A sweep's file or a trace is announced.
    void open(const QStringList& paths);
    void openSweep(const QString& path);
    void import(const QStringList& paths);
    void setNotes(const std::string& id, const Notes& notes);
    void deleteRuns(const std::vector<std::string>& ids);
    /// The latest deletion that has not been undone.
    void undoDelete();

    /// It writes the ticked runs as they are now, in the format of the path's extension.
    FileWriter tickedWriter(const compare::Options& options) const;
    /// Reports whether `writer`, which runs on another thread, threw.
    void write(const QString& path, const QString& what, FileWriter writer);

Q_SIGNALS:
    void traceFound(const QString& path);
    void sweepFound(const gfnprof::config::Request& request);
    void canUndoChanged(bool canUndo);
    void done(const QString& message);
    void failed(const QString& message);

private:
    /// What to do on the UI thread afterwards.
    using Completion = std::function<void()>;
    void inBackground(std::function<Completion()> work);
    void show(std::vector<Run> runs);

    Library library_;
    RunListModel* model_;
    RunFeed* feed_;
    std::vector<std::vector<std::string>> deleted_;
    QThreadPool pool_;  ///< Last, so that it waits for its work, such as an export, while the rest still exists.
};

}  // namespace gfnprof::ui
