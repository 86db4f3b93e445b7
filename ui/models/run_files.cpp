#include "models/run_files.h"

#include <utility>

#include "base/text.h"
#include "compare/export.h"
#include "library/bundle.h"
#include "library/curation.h"
#include "record/result_file.h"
#include "record/sweep_file.h"

namespace gfnprof::ui {

RunFiles::RunFiles(Library library, RunListModel& model, QObject* parent)
    : QObject(parent), library_(std::move(library)), model_(&model) {
    pool_.setMaxThreadCount(1);
    connect(model_, &RunListModel::detailsNeeded, this, [this](const QString& id) {
        // Runs that are ticked together are added together.
        if (wanted_.empty()) QMetaObject::invokeMethod(this, &RunFiles::loadDetails, Qt::QueuedConnection);
        wanted_.push_back(id.toStdString());
    });
}

void RunFiles::inBackground(std::function<Completion()> work) {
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

void RunFiles::loadDetails() {
    inBackground([this, ids = std::exchange(wanted_, {})]() -> Completion {
        const auto runs = std::make_shared<std::vector<Run>>();
        for (const std::string& id : ids) {
            try {
                runs->push_back(library_.load(id));
            } catch (const FileError& error) {
                if (library_.contains(id)) runs->push_back(damagedRun(id, error.what()));
            }
        }
        return [this, runs] { model_->add(std::move(*runs), false); };
    });
}

void RunFiles::open(const QStringList& paths) {
    const auto anyOpened = std::make_shared<bool>(false);
    for (const QString& path : paths) {
        inBackground([this, path, anyOpened]() -> Completion {
            const std::filesystem::path file = path.toStdString();
            if (looksLikeSweepFile(file)) return [this, path] { openSweep(path); };
            if (!isBundle(file) && !looksLikeResults(file)) return [this, path] { Q_EMIT traceFound(path); };
            return
                [this, path, anyOpened, runs = std::make_shared<std::vector<Run>>(library_.open(path.toStdString()))] {
                    const QString message = "Opened " + qt(text::counted(std::ssize(*runs), "run")) + " from " + path;
                    if (!std::exchange(*anyOpened, true)) model_->untickAll();
                    setApart(*runs, [this](const Run& run) {
                        const auto listed = model_->find({run.id});
                        return !listed.empty() && listed.front()->started != run.started;
                    });
                    model_->add(std::move(*runs), true);
                    Q_EMIT done(message);
                };
        });
    }
}

void RunFiles::write(const QString& path, const QString& what, FileWriter writer) {
    inBackground([this, path, message = "Wrote " + what + " to " + path, task = std::move(writer)]() -> Completion {
        task(path.toStdString());
        return [this, message] { Q_EMIT done(message); };
    });
}

FileWriter RunFiles::tickedWriter(const compare::Options& options) const {
    return [runs = model_->snapshot(), options, library = library_](const std::filesystem::path& file) {
        compare::exportRuns(file, runs.pointers(), options, library);
    };
}

void RunFiles::openSweep(const QString& path) {
    inBackground([this, path]() -> Completion {
        return [this, path, request = readSweepFile(path.toStdString())] {
            Q_EMIT sweepFound(request);
            Q_EMIT done("Loaded the sweep from " + path);
        };
    });
}

void RunFiles::import(const QStringList& paths) {
    for (const QString& path : paths) {
        inBackground([this, path]() -> Completion {
            const Imported imported = importRuns(path.toStdString(), library_);
            const auto runs = std::make_shared<std::vector<Run>>(library_.gather(imported.added));
            return [this, runs, message = qt(imported.describe())] {
                model_->add(std::move(*runs), true);
                Q_EMIT done(message);
            };
        });
    }
}

void RunFiles::setNotes(const std::string& id, const Notes& notes) {
    inBackground([this, id, notes]() -> Completion {
        // A run that was only opened has them until the window closes, and in what is exported.
        if (library_.contains(id)) writeNotes(library_, id, notes);
        return [this, id, notes] { model_->setNotes(id, notes); };
    });
}

void RunFiles::deleteRuns(const std::vector<std::string>& ids) {
    inBackground([this, ids]() -> Completion {
        std::vector<std::string> gone;
        std::vector<std::string> binned;
        QString problem;
        for (const std::string& id : ids) {
            try {
                if (library_.contains(id)) {
                    deleteRun(library_, id);
                    binned.push_back(id);
                }
                gone.push_back(id);
            } catch (const FileError& error) {
                problem = qt(error.what());
            }
        }
        return [this, gone, binned, problem] {
            model_->remove(gone);
            if (!binned.empty()) deleted_.push_back(binned);
            Q_EMIT canUndoChanged(!deleted_.empty());
            if (!binned.empty())
                Q_EMIT done(qt("Deleted " + text::counted(std::ssize(binned), "run") + ". Ctrl+Z undoes that."));
            if (!problem.isEmpty()) Q_EMIT failed(problem);
        };
    });
}

void RunFiles::undoDelete() {
    if (deleted_.empty()) return;
    inBackground([this, ids = deleted_.back()]() -> Completion {
        for (const std::string& id : ids) restoreRun(library_, id);
        return [this, ids] {
            wanted_.insert(wanted_.end(), ids.begin(), ids.end());
            loadDetails();
            Q_EMIT done(qt("Restored " + text::counted(std::ssize(ids), "run")));
        };
    });
    deleted_.pop_back();
    Q_EMIT canUndoChanged(!deleted_.empty());
}

}  // namespace gfnprof::ui
