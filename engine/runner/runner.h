#pragma once

#include <QObject>
#include <QThread>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "sweep/progress.h"
#include "sweep/sweep.h"

namespace gfnprof {

/// Runs a sweep on a QThread. Its events go to the library, so a fast engine cannot flood the event loop and a busy
/// window cannot hold up the engine.
class Runner : public QObject {
    Q_OBJECT

public:
    Runner(std::unique_ptr<Backend> backend, Library library, QObject* parent = nullptr);
    /// Stops the sweep and waits for its run to be recorded.
    ~Runner() override;

    /// Does nothing while a sweep is running.
    void start(std::vector<config::Case> cases);
    void stop();
    /// Stops the cases that are under way, and goes on with the next. Their automatic repeats end too.
    void skip();
    /// The sweep pauses between rounds.
    void setPaused(bool paused);

    const Backend& backend() const { return *backend_; }
    Trackers& trackers() { return trackers_; }

    Progress progress() const;

Q_SIGNALS:
    void runBegan(const std::string& id);
    /// `caseText` says which of the sweep's cases it was.
    void runEnded(const std::shared_ptr<gfnprof::Run>& run, const std::string& caseText);
    void finished();

private:
    void sweep(const std::vector<config::Case>& cases);

    std::unique_ptr<Backend> backend_;
    Library library_;
    Trackers trackers_;
    std::unique_ptr<QThread> thread_;

    std::atomic<bool> stopCase_ = false;
    mutable std::mutex mutex_;
    std::condition_variable resumed_;
    bool stopAll_ = false;
    bool paused_ = false;
    Progress progress_;
};

}  // namespace gfnprof
