#include "models/run_feed.h"

#include <QPointer>
#include <utility>

namespace gfnprof::ui {

RunFeed::RunFeed(const Library& library, RunTreeModel& model, QObject* parent)
    : QObject(parent), store_(library), model_(&model) {
    pool_.setMaxThreadCount(1);
    pollTimer_.setSingleShot(true);
    pollTimer_.setInterval(150);
    connect(&pollTimer_, &QTimer::timeout, this, [this] { refresh(); });
    connect(model_, &RunTreeModel::ticksChanged, this, [this] {
        changeIfLatest(latestTicks_, [ids = model_->ticks().ids()](RunStore& store) { store.setTicked(ids); });
    });
    connect(model_, &RunTreeModel::orderChanged, this, [this](const TreeOrder& order) {
        changeIfLatest(latestOrder_, [order](RunStore& store) { store.setOrder(order); });
    });
    refresh();
}

void RunFeed::post(QObject* context, std::function<Completion(RunStore&)> work) {
    pool_.start([this, receiver = QPointer<QObject>(context), task = std::move(work)] {
        const auto news = std::make_shared<StoreNews>();
        Completion completion;
        try {
            completion = task(store_);
            *news = store_.takeNews();
        } catch (const std::exception& error) {
            news->problems.emplace_back(error.what());
        }
        const auto deliver = [this, receiver, news, completion] {
            for (const std::string& problem : news->problems) Q_EMIT failed(qt(problem));
            model_->take(std::move(*news));
            if (!pollTimer_.isActive()) pollTimer_.start();
            if (completion && receiver) completion();
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    });
}

void RunFeed::change(std::function<void(RunStore&)> work) {
    post(this, [task = std::move(work)](RunStore& store) {
        task(store);
        return Completion();
    });
}

void RunFeed::changeIfLatest(std::atomic<int>& latest, std::function<void(RunStore&)> work) {
    change([&latest, ticket = ++latest, task = std::move(work)](RunStore& store) {
        if (ticket == latest) task(store);
    });
}

void RunFeed::refresh(Completion then) {
    post(this, [completion = std::move(then)](RunStore& store) {
        store.poll();
        return completion;
    });
}

void RunFeed::whenSettled(Completion then) {
    // The first news ticks the runs that have arrived, and the second has them as ticked.
    refresh([this, completion = std::move(then)] { refresh(completion); });
}

void RunFeed::withSnapshot(std::function<void(const RunSnapshot&, const compare::Options&)> then) {
    post(this, [use = std::move(then)](RunStore& store) {
        return
            [use, runs = store.selection().snapshot(), options = store.selection().options()] { use(runs, options); };
    });
}

void RunFeed::expect(const std::string& id) {
    change([id](RunStore& store) {
        store.expect(id);
        store.poll();
    });
}

void RunFeed::conclude(const std::shared_ptr<Run>& run) {
    change([run](RunStore& store) {
        store.poll();
        store.conclude(std::move(*run));
    });
}

void RunFeed::setOptions(const compare::Options& options) {
    changeIfLatest(latestOptions_, [options](RunStore& store) { store.setOptions(options); });
}

}  // namespace gfnprof::ui
