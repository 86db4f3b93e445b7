#include "models/run_files.h"

#include <utility>

#include "base/text.h"
#include "library/bundle.h"
#include "library/curation.h"
#include "record/result_file.h"
#include "record/sweep_file.h"

namespace gfnprof::ui {

RunFiles::RunFiles(Library library, RunFeed& feed, QObject* parent)
    : QObject(parent), library_(std::move(library)), feed_(&feed) {
    pool_.setMaxThreadCount(1);
}

void RunFiles::inBackground(std::function<Completion()> work) {
    Q_EMIT began();
    pool_.start([this, task = std::move(work)] {
        Completion completion;
        try {
            completion = task();
        } catch (const std::exception& error) {
            completion = [this, message = qt(error.what())] { Q_EMIT failed(message); };
        }
        QMetaObject::invokeMethod(this, std::move(completion), Qt::QueuedConnection);
    });
}

void RunFiles::tick(const std::vector<std::string>& ids) {
    RunTreeModel& model = feed_->model();
    if (model.ticks().isAutomatic()) model.untickAll();
    model.tickAlso(ids);
}

void RunFiles::open(const QStringList& paths) {
    const auto traces = std::make_shared<QStringList>();
    for (const QString& path : paths) {
        inBackground([this, path, traces]() -> Completion {
            const std::filesystem::path file = path.toStdString();
            const bool holdsTraces = std::filesystem::is_directory(file) || isZipWithoutRuns(file);
            if (!holdsTraces && looksLikeSweepFile(file)) return readSweep(path);
            if (holdsTraces || (!isBundle(file) && !looksLikeResults(file))) return [traces, path] { *traces << path; };
            const auto runs = std::make_shared<std::vector<Run>>(library_.open(file));
            const auto list = [this, path, runs](RunStore& store) -> Completion {
                store.poll();
                return [this, path, ids = store.open(std::move(*runs))] {
                    tick(ids);
                    Q_EMIT done("Opened " + qt(text::counted(std::ssize(ids), "run")) + " from " + path);
                };
            };
            return [this, list] { feed_->post(this, list); };
        });
    }
    if (paths.isEmpty()) return;
    inBackground([this, traces]() -> Completion {
        return [this, traces] {
            if (!traces->isEmpty()) Q_EMIT tracesFound(*traces);
        };
    });
}

void RunFiles::write(const QString& path, const QString& what, FileWriter writer) {
    inBackground([this, path, message = "Wrote " + what + " to " + path, task = std::move(writer)]() -> Completion {
        task(path.toStdString());
        return [this, message] { Q_EMIT done(message); };
    });
}

Completion RunFiles::readSweep(const QString& path) {
    return [this, path, request = readSweepFile(path.toStdString())] {
        Q_EMIT sweepFound(request);
        Q_EMIT done("Loaded the sweep from " + path);
    };
}

void RunFiles::openSweep(const QString& path) {
    inBackground([this, path] { return readSweep(path); });
}

void RunFiles::import(const QStringList& paths) {
    for (const QString& path : paths) {
        inBackground([this, path]() -> Completion {
            const Imported imported = importRuns(path.toStdString(), library_);
            return [this, imported] {
                feed_->refresh([this, imported] { tick(imported.added); });
                Q_EMIT done(qt(imported.describe()));
            };
        });
    }
}

void RunFiles::setNotes(const std::string& id, const Notes& notes) {
    inBackground([this, id, notes]() -> Completion {
        // A run that was only opened has them until the window closes, and in what is exported.
        if (!library_.contains(id))
            return [this, id, notes] { feed_->change([id, notes](RunStore& store) { store.setNotes(id, notes); }); };
        writeNotes(library_, id, notes);
        return [this] { feed_->refresh(); };
    });
}

void RunFiles::deleteRuns(const std::vector<std::string>& ids) {
    std::vector<std::string> ticked = ids;
    std::erase_if(ticked, [this](const std::string& id) { return !feed_->model().ticks().ids().contains(id); });
    inBackground([this, ids, ticked]() -> Completion {
        std::vector<std::string> onlyOpened;
        std::vector<std::string> binned;
        QString problem;
        for (const std::string& id : ids) {
            try {
                const bool isKept = library_.contains(id);
                if (isKept) deleteRun(library_, id);
                (isKept ? binned : onlyOpened).push_back(id);
            } catch (const FileError& error) {
                problem = qt(error.what());
            }
        }
        return [this, onlyOpened, binned, ticked, problem] {
            feed_->change([onlyOpened](RunStore& store) { store.remove(onlyOpened); });
            feed_->refresh();
            if (!binned.empty()) deleted_.push_back({binned, ticked});
            Q_EMIT canUndoChanged(!deleted_.empty());
            if (!binned.empty())
                Q_EMIT done(qt("Deleted " + text::counted(std::ssize(binned), "run") + ". Ctrl+Z undoes that."));
            if (!problem.isEmpty()) Q_EMIT failed(problem);
        };
    });
}

void RunFiles::undoDelete() {
    if (deleted_.empty()) return;
    inBackground([this, ids = deleted_.back().ids, ticked = deleted_.back().ticked]() -> Completion {
        for (const std::string& id : ids) restoreRun(library_, id);
        return [this, ids, ticked] {
            feed_->refresh([this, ticked] {
                if (!ticked.empty()) feed_->model().tickAlso(ticked);
            });
            Q_EMIT done(qt("Restored " + text::counted(std::ssize(ids), "run")));
        };
    });
    deleted_.pop_back();
    Q_EMIT canUndoChanged(!deleted_.empty());
}

}  // namespace gfnprof::ui
