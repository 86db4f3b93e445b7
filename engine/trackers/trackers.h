#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/files.h"
#include "record/run.h"

namespace gfnprof {

/// Sends runs to Weights & Biases and TensorBoard. Each has a child Python that reads the runs' journals, so training
/// never waits for one. A failure is tried again a few times and then logged as a warning.
class Trackers {
public:
    Trackers();
    /// Gives up what has not been sent.
    ~Trackers();
    Trackers(const Trackers&) = delete;
    Trackers& operator=(const Trackers&) = delete;

    static bool areAskedFor(const Values& settings);

    /// To the trackers that `settings` ask for, as the run in the folder grows. Returns at once, on any thread.
    /// Runs that grow at the same time have different places.
    void send(const std::filesystem::path& folder, const Values& settings, std::size_t place = 0);
    /// As it is now. Throws FileError.
    void send(const Run& run, const Values& settings);

    bool isBusy() const;
    /// Counts the runs that have been given up, once for each tracker.
    std::int64_t failures() const;
    /// Waits until all is sent or given up, or for a few seconds after `stop` is set. True if all was sent.
    bool finish(const std::atomic<bool>& stop) const;

private:
    class Sender;

    ScratchFolder copies_;
    std::vector<std::unique_ptr<Sender>> senders_;
};

}  // namespace gfnprof
