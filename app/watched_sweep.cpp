#include "app/watched_sweep.h"

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <map>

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
        const bool isFrequent = std::holds_alternative<Iteration>(event) || std::holds_alternative<Turn>(event);
        if (isFrequent && now - drawn_ < std::chrono::milliseconds(100)) return;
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
                bool withBar, const std::function<void(const std::vector<Run>&, bool cameToEnd)>& onDone) {
    const bool visible = withBar && ::isatty(STDERR_FILENO) != 0;
    std::multimap<std::size_t, Run> ended;
    ProgressBar bar(cases.size(), visible);
    Trackers trackers;
    const bool cameToEnd =
        runSweep(cases, *makeBackend(), library, stop,
                 {.listener = std::bind_front(&ProgressBar::apply, &bar),
                  .onRunEnded = [&](Run run, std::size_t position) { ended.emplace(position, std::move(run)); },
                  .trackers = &trackers});
    std::vector<Run> runs;
    for (auto& [position, run] : ended) runs.push_back(std::move(run));
    onDone(runs, cameToEnd);
    if (visible && trackers.isBusy()) std::cerr << "Waiting for the trackers. Ctrl+C gives up.\n";
    trackers.finish(stop);
}

}  // namespace gfnprof::app
