#include "app/watched_sweep.h"

#include <unistd.h>

#include <chrono>
#include <iostream>

#include "sweep/progress.h"
#include "sweep/sweep.h"

namespace gfnprof::app {
namespace {

/// One line on stderr.
class ProgressBar {
public:
    ProgressBar(std::size_t cases, bool visible) : progress_(cases), visible_(visible) {}

    void apply(const std::string& runId, const Event& event) {
        if (!visible_) return;
        progress_.apply(runId, event);
        const auto now = std::chrono::steady_clock::now();
        if (std::holds_alternative<Iteration>(event) && now - drawn_ < std::chrono::milliseconds(100)) return;
        drawn_ = now;
        std::string line = "\r\033[K";
        if (!std::holds_alternative<Finished>(event)) {
            line += progress_.caseText() + " ";
            for (int cell = 0; cell < 20; ++cell) line += cell < 20 * progress_.fraction() ? "▓" : "░";
            line += " " + progress_.stageText();
        }
        std::cerr << line << std::flush;
    }

private:
    Progress progress_;
    bool visible_;
    std::chrono::steady_clock::time_point drawn_;
};

}  // namespace

void runWatched(const std::vector<config::Case>& cases, const Library& library, const std::atomic<bool>& stop,
                bool withBar, const std::function<void(const std::vector<Run>&)>& onDone) {
    const bool visible = withBar && ::isatty(STDERR_FILENO) != 0;
    std::vector<Run> runs;
    ProgressBar bar(cases.size(), visible);
    Trackers trackers;
    runSweep(cases, *makeBackend(), library, stop,
             {.listener = std::bind_front(&ProgressBar::apply, &bar),
              .onRunEnded = [&](Run run) { runs.push_back(std::move(run)); },
              .trackers = &trackers});
    onDone(runs);
    if (visible && trackers.isBusy()) std::cerr << "Waiting for the trackers. Ctrl+C gives up.\n";
    trackers.finish(stop);
}

}  // namespace gfnprof::app
