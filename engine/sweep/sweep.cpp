#include "sweep/sweep.h"

#include <memory>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/same_case.h"
#include "library/checkpoints.h"
#include "report/labels.h"
#include "report/profile_tables.h"
#include "sweep/naming.h"

namespace gfnprof {
namespace {

/// Takes one case's events to its journal, its record and the listener.
class Recorder {
public:
    Recorder(const Library& library, const SweepListener& listener) : library_(&library), listener_(&listener) {}

    // These throw, but only after the listener has the event: a full disk must not also lose the numbers.

    void begin(const Started& started) {
        publish(started);
        log::info("Started " + name());
        journal_ = library_->begin(started);
        if (started.settings.has(opt::runId)) library_->giveNotice(started.id);
    }

    /// Gives the case the run's own resolved options, and the checkpoint to go on from.
    void resume(const Run& earlier, config::Case& next, const Backend& backend) {
        earlier.replayUnfinished([this](const Event& event) {
            run_.apply(event);
            (*listener_)(event);
        });
        if (const auto other = config::firstDifference(earlier.config, next.config))
            throw std::runtime_error("the run of this id was made with " + *other);
        auto journal =
            std::make_unique<JournalWriter>(library_->journalOf(earlier.id), JournalWriter::Start::AfterLastLine);
        next.config = earlier.config;
        next.resumeAt =
            Checkpoints(next.folder).fallBackTo(earlier.iterationsMade(), next.config, [](const std::string& problem) {
                log::warning(problem + ". Going back to before it.");
            });
        for (const char* key : {"sweep", "repeat"}) next.settings.erase(key);
        journal_ = std::move(journal);
        resuming_ = {next.resumeAt, timestamp(), next.settings, backend.machine(next.config), journal_->isLocked()};
    }

    /// Going back to the checkpoint waits for this, so that a backend that cannot start costs no iteration.
    void backendHasStarted() {
        const std::optional<Resumed> resumed = std::exchange(resuming_, std::nullopt);
        if (!resumed) return;
        record(*resumed);
        library_->giveNotice(run_.id);
        log::info("Resumed " + name() + " after iteration " + text::grouped(resumed->iteration));
    }

    void record(const Event& event) {
        try {
            journal_->append(event);
        } catch (const FileError&) {
            journal_.reset();  // Anything after a partial line would make the journal unreadable.
            publish(event);
            throw;
        }
        publish(event);
    }

    /// Whether the journal has all of the run.
    bool finish(Finished finished) {
        try {
            if (journal_ && journal_->hasVanished()) writeAgain();
            if (journal_) journal_->append(finished);
        } catch (const FileError& error) {
            finished.status = Status::Failed;
            finished.reason = error.what();
            journal_.reset();
        }
        run_.apply(finished);

        logOutcome();
        (*listener_)(finished);
        return journal_ != nullptr;
    }

private:
    void writeAgain() {
        log::warning("The folder of " + run_.id + " was deleted while it ran. Writing the run again.");
        run_.replayUnfinished([this](const Event& event) {
            if (const auto* started = std::get_if<Started>(&event)) {
                journal_ = library_->begin(*started);
            } else {
                journal_->append(event);
            }
        });
    }

    void publish(const Event& event) {
        run_.apply(event);
        if (const auto* message = std::get_if<Message>(&event)) log::info(message->text);
        if (const auto* cycle = std::get_if<Profile>(&event)) {
            const auto rows = static_cast<std::size_t>(run_.settings.get(opt::profileTableSize).value_or(10));
            log::info("Profiled " + name() + ". " + report::describeProfile(*cycle, true) +
                      report::topTables(*cycle, rows));
        }
        (*listener_)(event);
    }

    std::string name() const { return fullLabel(run_) + " (" + run_.id + ")"; }

    void logOutcome() const {
        if (run_.status == Status::Failed) {
            log::error("Failed " + name() + ": " + run_.reason);
        } else if (run_.status == Status::Skipped) {
            log::info("Skipped " + name() + ": " + run_.reason);
        } else {
            log::info((run_.status == Status::Stopped ? "Stopped " : "Completed ") + name() + ": " +
                      text::grouped(run_.summary.iterations) + " timed iterations, median " +
                      text::significant(run_.summary.medianMs) + " ms");
        }
    }

    const Library* library_;
    const SweepListener* listener_;
    std::unique_ptr<JournalWriter> journal_;
    std::optional<Resumed> resuming_;
    Run run_;
};

/// Pinned memory changes the timing, so where it is used it is one of the options that define the result.
void resolvePinning(config::Case& next) {
    const bool pins = next.settings[opt::pinMemory] && next.config[opt::device].starts_with("cuda") &&
                      next.config.get(opt::rolloutWorkers).value_or(0) > 0;
    next.settings.set(opt::pinMemory, pins);
    if (pins) next.config.set(opt::pinMemory, true);
}

/// False if the library has it finished already.
bool runCase(config::Case next, Backend& backend, const Library& library, const std::atomic<bool>& stop,
             const SweepHooks& hooks) {
    next.folder = library.folder() / next.id;
    std::optional<Run> earlier;
    std::string damage;
    try {
        if (library.contains(next.id)) earlier = library.load(next.id);
    } catch (const FileError& error) {
        damage = error.what();
    }
    if (earlier && isDone(earlier->status) && !config::firstDifference(earlier->config, next.config)) {
        log::info(next.id + " is already " + toText(earlier->status));
        earlier->replay(hooks.listener);
        return false;
    }
    next.config = backend.resolve(next.config);
    resolvePinning(next);

    Recorder recorder(library, hooks.listener);
    Finished finished;
    try {
        if (earlier) {
            recorder.resume(*earlier, next, backend);
        } else {
            recorder.begin({next.id, timestamp(), next.config, next.settings, backend.machine(next.config)});
        }
        if (auto reason = config::whySkipped(next.config)) {
            finished = {Status::Skipped, std::move(*reason)};
        } else {
            bool isFirst = true;
            finished = backend.run(next, stop, [&](const Event& event) {
                if (std::exchange(isFirst, false)) {
                    recorder.backendHasStarted();
                    if (hooks.trackers != nullptr) hooks.trackers->send(next.folder, next.settings);
                }
                recorder.record(event);
            });
        }
    } catch (const std::exception& error) {
        finished = {Status::Failed,
                    damage.empty() ? error.what() : damage + ". --do-not-load-checkpoint starts afresh"};
    }
    const bool isSpent = finished.status == Status::Completed && !next.settings.has(opt::runId);
    if (!recorder.finish(std::move(finished)) || !isSpent) return true;
    try {
        Checkpoints(next.folder).removeAll();
    } catch (const FileError& error) {
        log::warning(error.what());
    }
    return true;
}

}  // namespace

void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepHooks& hooks) {
    const std::string sweepId = newRunId();
    std::int64_t old = 0;
    for (config::Case next : cases) {
        if (hooks.beforeCase) hooks.beforeCase();
        if (stop) break;
        if (next.id.empty()) next.id = newRunId();
        if (!next.settings.has(opt::sweep)) next.settings.set(opt::sweep, sweepId);
        if (next.settings.textOr(opt::testRun) != "on") {
            if (!runCase(std::move(next), backend, library, stop, hooks)) ++old;
            continue;
        }
        const ScratchFolder scratch;
        runCase(std::move(next), backend, Library(scratch.path()), stop, hooks);
    }
    if (old == 0) return;
    log::warning(text::counted(old, "run") +
                 " of this id had already finished: those figures are the earlier ones, and nothing was profiled or "
                 "sent anew. --do-not-load-checkpoint starts afresh.");
}

}  // namespace gfnprof
