#include "runner/runner.h"

#include <utility>

namespace gfnprof {

Runner::Runner(std::unique_ptr<Backend> backend, Library library, QObject* parent)
    : QObject(parent), backend_(std::move(backend)), library_(std::move(library)) {
    timer_.setInterval(40);
    connect(&timer_, &QTimer::timeout, this, &Runner::deliver);
}

Runner::~Runner() {
    stop();
    if (thread_) thread_->wait();
}

void Runner::start(std::vector<config::Case> cases) {
    if (isRunning()) return;
    stop_ = false;
    thread_.reset(QThread::create([this, queue = std::move(cases)] {
        runSweep(queue, *backend_, library_, stop_, [this](const Event& event) {
            const std::scoped_lock lock(mutex_);
            pending_.push_back(event);
        });
    }));
    thread_->setObjectName("engine");
    connect(thread_.get(), &QThread::finished, this, &Runner::finish);
    thread_->start();
    timer_.start();
}

void Runner::deliver() {
    std::vector<Event> events;
    {
        const std::scoped_lock lock(mutex_);
        events.swap(pending_);
    }
    if (!events.empty()) Q_EMIT eventsArrived(events);
}

void Runner::finish() {
    thread_->wait();
    timer_.stop();
    deliver();
    thread_.reset();
    Q_EMIT finished();
}

}  // namespace gfnprof
