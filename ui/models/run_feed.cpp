#include "models/run_feed.h"

#include <QElapsedTimer>
#include <algorithm>
#include <utility>

#include "library/curation.h"

namespace gfnprof::ui {
namespace {

/// A run from elsewhere unticks the others once there are this many, as there are no more colours.
constexpr int kMaxAutoTicked = 8;
/// The window's own sweep is kept together for comparing, as far as that can be drawn.
constexpr int kMaxTickedOfSweep = 400;

}  // namespace

RunFeed::RunFeed(const Library& library, RunListModel& model, QObject* parent)
    : QObject(parent), library_(library), follower_(library), model_(&model) {
    pool_.setMaxThreadCount(1);
    pollTimer_.setSingleShot(true);
    connect(&pollTimer_, &QTimer::timeout, this, [this] { refresh(); });
    connect(&summaryTimer_, &QTimer::timeout, this, [this] {
        QElapsedTimer cost;
        cost.start();
        model_->summarizeLive();
        summaryTimer_.setInterval(static_cast<int>(std::clamp<qint64>(50 * cost.elapsed(), 200, 1000)));
    });
    summaryTimer_.start(200);
    connect(model_, &RunListModel::detailsNeeded, this, [this](const QString& id) {
        // Runs that are ticked together are added together.
        if (needingDetails_.empty()) QMetaObject::invokeMethod(this, &RunFeed::loadDetails, Qt::QueuedConnection);
        needingDetails_.push_back(id.toStdString());
    });
    refresh();
}

void RunFeed::read(std::function<std::vector<Run>()> loadWhole, std::function<void()> then) {
    pool_.start([this, load = std::move(loadWhole), afterwards = std::move(then)] {
        const auto news = std::make_shared<LibraryNews>(follower_.poll());
        const auto whole = std::make_shared<std::vector<Run>>(load ? load() : std::vector<Run>());
        std::erase_if(*whole, [this](const Run& run) { return follower_.expectsGrowth(run.id); });
        const auto deliver = [this, news, whole, afterwards] {
            take(std::move(*news));
            model_->add(std::move(*whole), false);
            pollTimer_.start(ownRuns_.empty() ? 200 : 100);
            if (afterwards) afterwards();
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    });
}

void RunFeed::take(LibraryNews news) {
    model_->remove(news.removed);
    std::vector<std::string> arrivals;
    for (const Run& run : news.runs) {
        // A short run can be over by the time that it is noticed.
        const bool isRecent = run.started > openedAt_ || std::ranges::count(news.renewed, run.id) > 0;
        if (run.status == Status::Running || isRecent) arrivals.push_back(run.id);
    }
    model_->add(std::move(news.runs), false);
    for (const std::string& id : arrivals)
        model_->tickArrival(id, ownRuns_.contains(id) ? kMaxTickedOfSweep : kMaxAutoTicked);
    for (const LibraryNews::Growth& growth : news.growth) model_->grow(growth.id, growth.events);
    for (const auto& [id, notes] : news.notes) model_->setNotes(id, notes);
    for (const std::string& problem : news.problems) Q_EMIT failed(qt(problem));
}

void RunFeed::loadDetails() {
    read([this, ids = std::exchange(needingDetails_, {})] {
        std::vector<Run> runs;
        for (const std::string& id : ids) {
            if (auto run = library_.find(id)) runs.push_back(std::move(*run));
        }
        return runs;
    });
}

void RunFeed::expect(const std::string& id) {
    ownRuns_.insert(id);
    refresh([this, id] { model_->tickArrival(id, kMaxTickedOfSweep); });
}

void RunFeed::conclude(const std::shared_ptr<Run>& run) {
    const auto withNotes = [this, run] {
        std::vector<Run> one(1);
        one.front() = std::move(*run);
        try {
            one.front().notes = readNotes(library_, one.front().id);
        } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the follower reports notes that are damaged
        }
        return one;
    };
    read(withNotes, [this, id = run->id] {
        if (ownRuns_.erase(id) > 0 && !library_.contains(id)) model_->tickArrival(id, kMaxTickedOfSweep);
    });
}

}  // namespace gfnprof::ui
