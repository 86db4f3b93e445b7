#include "sweep/sweep.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "config/same_case.h"
#include "sweep/naming.h"
#include "sweep/repeats.h"
#include "sweep/rounds.h"

namespace gfnprof {
namespace {

/// A script's iteration can take any time, so its profile must fit in `--max-seconds` too, and gets the rest.
constexpr double kTimedShareOfScript = 0.6;

class Sweep {
public:
    Sweep(Backend& backend, const Library& library, const std::atomic<bool>& stop, const SweepHooks& hooks)
        : backend_(&backend), library_(&library), stop_(&stop), hooks_(&hooks) {}

    bool run(const std::vector<config::Case>& cases) {
        std::vector<Repeats> groups;
        for (CaseGroup& group : groupCases(cases)) groups.emplace_back(std::move(group), cases.size());
        // Repeats vary slowest, so that those of one group are spread over the whole sweep.
        for (bool hasMore = true; std::exchange(hasMore, false);) {
            for (Repeats& group : groups) {
                const std::optional<PlannedCases> repeat = group.next();
                if (repeat && !runRepeat(*repeat, group, groups.size() > 1)) return false;
                hasMore = hasMore || repeat;
            }
        }
        return !wasStopped_;
    }

    std::int64_t alreadyDone() const { return alreadyDone_; }

private:
    using Clock = std::chrono::steady_clock;

    /// A case that is to be opened, with the run that it goes on with.
    struct Waiting {
        PlannedCase planned;
        std::optional<Run> earlier;
    };

    /// Leaves out the pauses.
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    void waitWhilePaused(bool isNewCase) {
        const auto before = Clock::now();
        if (hooks_->waitWhilePaused) hooks_->waitWhilePaused(isNewCase);
        start_ += Clock::now() - before;
    }

    /// Says whether the sweep goes on.
    bool runRepeat(const PlannedCases& repeat, Repeats& group, bool isInMatrix) {
        const double start = seconds();
        const bool prefersEager = isInMatrix || repeat.front().toRun.settings.textOr(opt::interface) == "window";
        const std::vector<PlannedCases> parts = partsThatFit(repeat, *backend_, prefersEager);
        // Parts that were cut short would end at different iterations, and could not be compared.
        const auto canRun = [](const PlannedCases& part) { return std::ranges::any_of(part, &PlannedCase::canRun); };
        const double allowed = group.secondsAllowed();
        const bool mayCut = std::ranges::count_if(parts, canRun) < 2;
        for (const PlannedCases& part : parts) {
            waitWhilePaused(true);
            if (*stop_) return false;
            runPart(part, group, mayCut ? start + allowed : HUGE_VAL);
        }
        if (!mayCut && seconds() - start > allowed)
            log::warning(
                "--max-seconds was exceeded, since cases that do not take turns together are never cut short.");
        group.noteEnd(seconds() - start);
        return true;
    }

    void runPart(const PlannedCases& part, Repeats& group, double deadline) {
        const ScratchFolder scratch;
        const Values& settings = part.front().toRun.settings;
        const Library home = settings[opt::testRun] ? Library(scratch.path()) : *library_;
        std::vector<Waiting> waiting = withoutDone(part, home, group);
        const auto canRun = [](const Waiting& entry) { return entry.planned.canRun(); };
        const std::string groupName = std::ranges::count_if(waiting, canRun) > 1 ? newRunId() : "";

        const bool isScript = config::runsScript(part.front().toRun.config);
        const double timedShare = isScript && settings[opt::profile] ? kTimedShareOfScript : 1;
        const double endOfTiming = seconds() + (timedShare * (deadline - seconds()));

        std::vector<config::Case> toStart;
        for (std::size_t place = 0; auto& [planned, earlier] : waiting) {
            planned.toRun.group = groupName;
            planned.toRun.place = place++;
            planned.toRun.folder = home.folder() / planned.toRun.id;
            if (planned.canRun()) toStart.push_back(planned.toRun);
        }
        backend_->startAhead(toStart, *stop_);

        std::deque<ActiveCase> opened;
        std::vector<ActiveCase*> players;
        const auto closeEach = [&](bool onlyEnded) {
            for (std::size_t place = 0; place < opened.size(); ++place) {
                ActiveCase& active = opened[place];
                if (!active.isClosed() && (!onlyEnded || active.hasEnded()))
                    passOn(waiting[place].planned, active.close(), group);
            }
        };
        for (auto& [planned, earlier] : waiting) {
            if (*stop_) break;
            planned.toRun.laterCases = waiting.size() - opened.size() - 1;
            if (isScript && std::isfinite(deadline))
                planned.toRun.secondsLeft = [this, deadline] { return deadline - seconds(); };
            ActiveCase& active = opened.emplace_back(planned.toRun, std::move(earlier), *backend_, home, *stop_,
                                                     hooks_->listener, hooks_->trackers);
            if (!active.hasEnded()) players.push_back(&active);
            closeEach(true);
        }
        backend_->startAhead({}, *stop_);
        const auto seed = part.front().toRun.config[opt::seed] + (1'000'003 * settings.get(opt::repeat).value_or(0));
        playRounds(players, static_cast<std::uint32_t>(seed), [&] {
            if (!*stop_) closeEach(true);
            waitWhilePaused(false);
            if (seconds() < endOfTiming) return true;
            for (ActiveCase* player : players) player->endForLackOfTime();
            return false;
        });
        closeEach(false);
        wasStopped_ |= *stop_ && opened.size() < waiting.size();
    }

    /// Passes on the runs that are done already. Gives the other cases their ids, and the runs that they go on with.
    std::vector<Waiting> withoutDone(const PlannedCases& part, const Library& home, Repeats& group) {
        std::vector<Waiting> waiting;
        for (PlannedCase planned : part) {
            config::Case& toRun = planned.toRun;
            if (toRun.id.empty()) toRun.id = newRunId();
            if (!toRun.settings.has(opt::sweep)) toRun.settings.set(opt::sweep, id_);
            std::optional<Run> run = home.find(toRun.id);
            // One that was cut short for lack of time began with the options that are asked for.
            if (run && isDone(run->status) &&
                !config::firstDifference(readStart(home.journalOf(run->id)).config, toRun.config)) {
                log::info(toRun.id + " is already " + toText(run->status));
                if (hooks_->listener) run->replay(std::bind_front(hooks_->listener, run->id));
                ++alreadyDone_;
                passOn(planned, std::move(*run), group);
            } else {
                waiting.push_back({std::move(planned), std::move(run)});
            }
        }
        return waiting;
    }

    void passOn(const PlannedCase& planned, Run run, Repeats& group) {
        wasStopped_ |= *stop_ && run.status == Status::Stopped;
        group.noteRun(planned, run);
        if (hooks_->onRunEnded) hooks_->onRunEnded(std::move(run), planned.position);
    }

    Backend* backend_;
    const Library* library_;
    const std::atomic<bool>* stop_;
    const SweepHooks* hooks_;
    std::string id_ = newRunId();
    Clock::time_point start_ = Clock::now();
    std::int64_t alreadyDone_ = 0;
    bool wasStopped_ = false;
};

}  // namespace

bool runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks) {
    Sweep sweep(backend, library, stop, hooks);
    const bool cameToEnd = sweep.run(cases);
    if (sweep.alreadyDone() > 0) {
        log::warning(text::counted(sweep.alreadyDone(), "run") +
                     " of this id had already finished: their figures are the earlier ones, and they were not profiled "
                     "or sent anew. --do-not-load-checkpoint starts afresh.");
    }
    return cameToEnd;
}

}  // namespace gfnprof
