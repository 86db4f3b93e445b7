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
    stopAll_ = paused_ = false;
    thread_.reset(QThread::create([this, queue = std::move(cases)] {
        bool isHere = false;
        const auto listen = [&](const Event& event) {
            std::unique_lock lock(mutex_);
            pending_.push_back(event);
            if (const auto* started = std::get_if<Started>(&event))
                isHere = started->config.textOr(opt::backend) == "native" && !started->settings[opt::isolate];
            if (isHere && std::holds_alternative<Iteration>(event)) waitWhilePaused(lock);
        };
        const auto beforeCase = [this] {
            std::unique_lock lock(mutex_);
            stopCase_ = stopAll_;
            waitWhilePaused(lock);
            stopCase_ = stopAll_;
        };
        runSweep(queue, *backend_, library_, stopCase_, {listen, beforeCase, &trackers_});
    }));
    thread_->setObjectName("engine");
    connect(thread_.get(), &QThread::finished, this, &Runner::finish);
    thread_->start();
    timer_.start();
}

void Runner::waitWhilePaused(std::unique_lock<std::mutex>& lock) {
    resumed_.wait(lock, [this] { return !paused_ || stopCase_; });
}

void Runner::stop() {
    const std::scoped_lock lock(mutex_);
    stopCase_ = stopAll_ = true;
    resumed_.notify_all();
}

void Runner::skip() {
    const std::scoped_lock lock(mutex_);
    stopCase_ = true;
    paused_ = false;
    resumed_.notify_all();
}

void Runner::setPaused(bool paused) {
    const std::scoped_lock lock(mutex_);
    paused_ = paused;
    resumed_.notify_all();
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
