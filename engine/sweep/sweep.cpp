#include "sweep/sweep.h"

#include <algorithm>
#include <chrono>

#include "base/log.h"
#include "base/text.h"
#include "config/same_case.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

/// A case trains for about this long at a time, and can be paused or stopped in between.
constexpr std::chrono::duration<double> kStretch(0.05);

void train(ActiveCase& active, const SweepHooks& hooks) {
    for (double count = 1; active.canAdvance();) {
        const auto start = std::chrono::steady_clock::now();
        active.advance(static_cast<std::int64_t>(count));
        count = std::clamp(count * (kStretch / (std::chrono::steady_clock::now() - start)), 1.0, 8 * count);
        if (hooks.waitWhilePaused) hooks.waitWhilePaused(false);
    }
}

}  // namespace

void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks) {
    const std::string sweepId = newRunId();
    std::int64_t alreadyDone = 0;
    for (config::Case toRun : cases) {
        if (hooks.waitWhilePaused) hooks.waitWhilePaused(true);
        if (stop) break;
        if (toRun.id.empty()) toRun.id = newRunId();
        if (!toRun.settings.has(opt::sweep)) toRun.settings.set(opt::sweep, sweepId);
        const ScratchFolder scratch;
        const Library home = toRun.settings[opt::testRun] ? Library(scratch.path()) : library;

        std::optional<Run> run = home.find(toRun.id);
        if (run && isDone(run->status) && !config::firstDifference(run->config, toRun.config)) {
            log::info(toRun.id + " is already " + toText(run->status));
            if (hooks.listener) run->replay(std::bind_front(hooks.listener, run->id));
            ++alreadyDone;
        } else {
            ActiveCase active(std::move(toRun), std::move(run), backend, home, stop, hooks.listener, hooks.trackers);
            train(active, hooks);
            run = active.close();
        }
        if (hooks.onRunEnded) hooks.onRunEnded(std::move(*run));
    }
    if (alreadyDone == 0) return;
    log::warning(text::counted(alreadyDone, "run") +
                 " of this id had already finished: those figures are the earlier ones, and nothing was profiled or "
                 "sent anew. --do-not-load-checkpoint starts afresh.");
}

}  // namespace gfnprof
