#include "models/run_files.h"

#include <utility>

#include "base/text.h"
#include "compare/output.h"
#include "library/bundle.h"
#include "library/curation.h"
#include "record/result_file.h"
#include "record/sweep_file.h"

namespace gfnprof::ui {

RunFiles::RunFiles(Library library, RunListModel& model, RunFeed& feed, QObject* parent)
    : QObject(parent), library_(std::move(library)), model_(&model), feed_(&feed) {
    pool_.setMaxThreadCount(1);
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

void RunFiles::show(std::vector<Run> runs) {
    renameClashing(runs, [this](const Run& run) {
        const auto listed = model_->find({run.id});
        return !listed.empty() && listed.front()->started != run.started;
    });
    std::vector<std::string> ids(runs.size());
    std::ranges::transform(runs, ids.begin(), &Run::id);
    // The library's run is as new as any export of it, unless its journal could not be written to the end.
    std::erase_if(runs, [this](const Run& run) {
        const auto listed = model_->find({run.id});
        if (listed.empty() || !library_.contains(run.id)) return !listed.empty() && run.brief;
        return listed.front()->status == Status::Running ||
               listed.front()->summary.iterations >= run.summary.iterations;
    });
    model_->add(std::move(runs), false);
    model_->tickAlso(ids);
}

void RunFiles::open(const QStringList& paths) {
    const auto anyOpened = std::make_shared<bool>(false);
    for (const QString& path : paths) {
        inBackground([this, path, anyOpened]() -> Completion {
            const std::filesystem::path file = path.toStdString();
            if (looksLikeSweepFile(file)) return [this, path] { openSweep(path); };
            if (!isBundle(file) && !looksLikeResults(file)) return [this, path] { Q_EMIT traceFound(path); };
            const auto runs = std::make_shared<std::vector<Run>>(library_.open(file));
            const auto showRuns = [this, path, anyOpened, runs] {
                const QString message = "Opened " + qt(text::counted(std::ssize(*runs), "run")) + " from " + path;
                if (!std::exchange(*anyOpened, true)) model_->untickAll();
                show(std::move(*runs));
                Q_EMIT done(message);
            };
            return [this, showRuns] { feed_->refresh(showRuns); };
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
            return [this, imported] {
                feed_->refresh([this, imported] { model_->tickAlso(imported.added); });
                Q_EMIT done(qt(imported.describe()));
            };
        });
    }
}

void RunFiles::setNotes(const std::string& id, const Notes& notes) {
    inBackground([this, id, notes]() -> Completion {
        // A run that was only opened has them until the window closes, and in what is exported.
        if (!library_.contains(id)) return [this, id, notes] { model_->setNotes(id, notes); };
        writeNotes(library_, id, notes);
        return [this] { feed_->refresh(); };
    });
}

void RunFiles::deleteRuns(const std::vector<std::string>& ids) {
    inBackground([this, ids]() -> Completion {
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
        return [this, onlyOpened, binned, problem] {
            model_->remove(onlyOpened);
            feed_->refresh();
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
            feed_->refresh();
            Q_EMIT done(qt("Restored " + text::counted(std::ssize(ids), "run")));
        };
    });
    deleted_.pop_back();
    Q_EMIT canUndoChanged(!deleted_.empty());
}

}  // namespace gfnprof::ui
