#pragma once

#include <QObject>
#include <QThread>
#include <QTimer>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "sweep/sweep.h"

namespace gfnprof {

/// Runs a sweep on a QThread. The engine only appends to a buffer; a timer on this object's thread empties it, so a
/// fast engine cannot flood the event loop and a busy window cannot hold up the engine.
class Runner : public QObject {
    Q_OBJECT

public:
    Runner(std::unique_ptr<Backend> backend, Library library, QObject* parent = nullptr);
    /// Stops the sweep and waits for its run to be recorded.
    ~Runner() override;

    /// Does nothing while a sweep is running.
    void start(std::vector<config::Case> cases);
    void stop();
    /// Stops the current case, and goes on with the next.
    void skip();
    /// A case in this process pauses after its iteration, and one in a child after its end.
    void setPaused(bool paused);
    bool isRunning() const { return thread_ != nullptr; }
    const Backend& backend() const { return *backend_; }
    Trackers& trackers() { return trackers_; }

Q_SIGNALS:
    void eventsArrived(const std::vector<gfnprof::Event>& events);
    /// After the last events.
    void finished();

private:
    void waitWhilePaused(std::unique_lock<std::mutex>& lock);
    void deliver();
    void finish();

    std::unique_ptr<Backend> backend_;
    Library library_;
    Trackers trackers_;
    std::unique_ptr<QThread> thread_;
    QTimer timer_;
    std::atomic<bool> stopCase_ = false;
    std::mutex mutex_;
    std::condition_variable resumed_;
    bool stopAll_ = false;
    bool paused_ = false;
    std::vector<Event> pending_;
};

}  // namespace gfnprof
