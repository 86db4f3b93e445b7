#include "models/run_files.h"

#include <utility>

#include "config/text.h"
#include "record/result_file.h"

namespace gfnprof::ui {

RunFiles::RunFiles(Library library, RunListModel& model, QObject* parent)
    : QObject(parent), library_(std::move(library)), model_(&model) {
    pool_.setMaxThreadCount(1);
    connect(model_, &RunListModel::detailsNeeded, this, &RunFiles::loadDetails);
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

void RunFiles::loadDetails(const QString& id) {
    inBackground([this, id]() -> Completion {
        const auto runs = std::make_shared<std::vector<Run>>();
        runs->push_back(library_.load(id.toStdString()));
        return [this, runs] { model_->add(std::move(*runs), false); };
    });
}

void RunFiles::open(const QStringList& paths) {
    const auto anyOpened = std::make_shared<bool>(false);
    for (const QString& path : paths) {
        inBackground([this, path, anyOpened]() -> Completion {
            if (!looksLikeResults(path.toStdString())) return [this, path] { Q_EMIT traceFound(path); };
            return
                [this, path, anyOpened, runs = std::make_shared<std::vector<Run>>(library_.open(path.toStdString()))] {
                    const QString message = "Opened " + qt(text::counted(std::ssize(*runs), "run")) + " from " + path;
                    if (!std::exchange(*anyOpened, true)) model_->untickAll();
                    model_->add(std::move(*runs), true);
                    Q_EMIT done(message);
                };
        });
    }
}

void RunFiles::write(const QString& path, const QString& what,
                     std::function<void(const std::filesystem::path&)> writer) {
    inBackground([this, path, message = "Wrote " + what + " to " + path, task = std::move(writer)]() -> Completion {
        task(path.toStdString());
        return [this, message] { Q_EMIT done(message); };
    });
}

void RunFiles::saveTicked(const QString& path) {
    const auto runs = model_->snapshot();
    write(path, qt(text::counted(std::ssize(runs), "run")), [runs](const std::filesystem::path& file) {
        std::vector<const Run*> pointers;
        pointers.reserve(runs.size());
        for (const auto& run : runs) pointers.push_back(run.get());
        writeResults(file, pointers);
    });
}

}  // namespace gfnprof::ui
