#include "models/library_watcher.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace gfnprof::ui {

LibraryWatcher::LibraryWatcher(const Library& library, RunListModel& model, QObject* parent)
    : QObject(parent), follower_(library), model_(&model) {
    pool_.setMaxThreadCount(1);
    timer_.setSingleShot(true);
    timer_.setInterval(200);
    connect(&timer_, &QTimer::timeout, this, &LibraryWatcher::poll);
    poll();
}

void LibraryWatcher::poll() {
    pool_.start([this] {
        QMetaObject::invokeMethod(
            this, [this, news = std::make_shared<LibraryNews>(follower_.poll())] { take(std::move(*news)); },
            Qt::QueuedConnection);
    });
}

void LibraryWatcher::take(LibraryNews news) {
    timer_.start();
    if (!news.removed.empty()) model_->remove(news.removed);
    std::vector<Run> earlier;
    for (Run& run : news.runs) {
        // A short run can be over by the time that it is noticed.
        if (run.status == Status::Running ||
            ((run.started > openedAt_ || std::ranges::count(news.renewed, run.id) > 0) &&
             run.status != Status::Skipped)) {
            model_->arrive(std::move(run));
        } else {
            earlier.push_back(std::move(run));
        }
    }
    if (!earlier.empty()) model_->add(std::move(earlier), false);
    for (const LibraryNews::Growth& growth : news.growth) model_->grow(growth.id, growth.events);
    for (const auto& [id, notes] : news.notes) model_->setNotes(id, notes);
    for (const std::string& problem : news.problems) Q_EMIT failed(qt(problem));
}

}  // namespace gfnprof::ui
