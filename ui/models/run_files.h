#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>

#include "models/run_list_model.h"
#include "record/library.h"

namespace gfnprof::ui {

/// Reads and writes the list's runs off the UI thread.
class RunFiles : public QObject {
    Q_OBJECT

public:
    RunFiles(Library library, RunListModel& model, QObject* parent = nullptr);

    /// Adds the runs of result files, and ticks them instead of the others. Any other file is taken for a trace.
    void open(const QStringList& paths);
    void saveTicked(const QString& path);
    /// Reports whether `writer`, which runs on another thread, threw.
    void write(const QString& path, const QString& what, std::function<void(const std::filesystem::path&)> writer);

Q_SIGNALS:
    void traceFound(const QString& path);
    void done(const QString& message);
    void failed(const QString& message);

private:
    /// What to do on the UI thread afterwards.
    using Completion = std::function<void()>;
    void inBackground(std::function<Completion()> work);
    void loadDetails(const QString& id);

    Library library_;
    RunListModel* model_;
    QThreadPool pool_;  ///< Last, so that it waits for its work, such as an export, while the rest still exists.
};

}  // namespace gfnprof::ui
