#include "runner/runner.h"

#include <utility>

namespace gfnprof {

Runner::Runner(std::unique_ptr<Backend> backend, Library library, QObject* parent)
    : QObject(parent), backend_(std::move(backend)), library_(std::move(library)) {}

Runner::~Runner() {
    stop();
    if (thread_) thread_->wait();
}

void Runner::start(std::vector<config::Case> cases) {
    if (thread_) return;
    stopAll_ = paused_ = false;
    progress_ = Progress(cases.size());
    thread_.reset(QThread::create([this, queue = std::move(cases)] { sweep(queue); }));
    thread_->setObjectName("engine");
    connect(thread_.get(), &QThread::finished, this, [this] {
        thread_->wait();
        thread_.reset();
        Q_EMIT finished();
    });
    thread_->start();
}

void Runner::sweep(const std::vector<config::Case>& cases) {
    const auto onOwnThread = [this](auto work) {
        QMetaObject::invokeMethod(this, std::move(work), Qt::QueuedConnection);
    };
    const auto waitWhilePaused = [this](bool isNewCase) {
        std::unique_lock lock(mutex_);
        resumed_.wait(lock, [this] { return !paused_ || stopAll_; });
        if (isNewCase) stopCase_ = stopAll_;
    };
    const auto onRunEnded = [&](Run run, std::size_t /*position*/) {
        onOwnThread([this, kept = std::make_shared<Run>(std::move(run)), text = progress().caseText()] {
            Q_EMIT runEnded(kept, text);
        });
    };
    const auto listen = [&](const std::string& id, const Event& event) {
        if (std::holds_alternative<Started>(event)) onOwnThread([this, id] { Q_EMIT runBegan(id); });
        const std::scoped_lock lock(mutex_);
        progress_.apply(id, event);
    };
    runSweep(cases, *backend_, library_, stopCase_, {listen, onRunEnded, waitWhilePaused, &trackers_});
}

Progress Runner::progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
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

}  // namespace gfnprof
