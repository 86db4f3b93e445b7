#include "sweep/sweep.h"

#include <memory>
#include <utility>

#include "config/text.h"
#include "config/validity.h"
#include "log/log.h"
#include "record/labels.h"
#include "report/profile_tables.h"

namespace gfnprof {
namespace {

/// Takes one case's events to its journal, its record and the listener.
class Recorder {
public:
    Recorder(const Library& library, const SweepListener& listener) : library_(&library), listener_(&listener) {}

    /// Throws FileError, but only after the listener has the event: a full disk must not also lose the numbers.
    void record(const Event& event) {
        if (const auto* started = std::get_if<Started>(&event)) {
            publish(event);
            log::info("Started " + name());
            journal_ = library_->begin(*started);
            return;
        }
        try {
            journal_->append(event);
        } catch (const FileError&) {
            journal_.reset();  // Anything after a partial line would make the journal unreadable.
            publish(event);
            throw;
        }
        publish(event);
    }

    void finish(Finished finished) {
        try {
            if (journal_) journal_->append(finished);
        } catch (const FileError& error) {
            finished.status = Status::Failed;
            finished.reason = error.what();
            journal_.reset();
        }
        run_.apply(finished);

        logOutcome();
        (*listener_)(finished);
    }

private:
    void publish(const Event& event) {
        run_.apply(event);
        if (const auto* cycle = std::get_if<Profile>(&event)) {
            const auto rows = static_cast<std::size_t>(run_.settings.integerOr("profile_table_size", 10));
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
            log::warning("Skipped " + name() + ": " + run_.reason);
        } else {
            log::info((run_.status == Status::Stopped ? "Stopped " : "Completed ") + name() + ": " +
                      text::grouped(run_.summary.iterations) + " timed iterations, median " +
                      text::significant(run_.summary.medianMs) + " ms");
        }
    }

    const Library* library_;
    const SweepListener* listener_;
    std::unique_ptr<JournalWriter> journal_;
    Run run_;
};

}  // namespace

void runSweep(const std::vector<config::Case>& cases, Backend& backend, const Library& library,
              const std::atomic<bool>& stop, const SweepListener& listener, const std::function<void()>& beforeCase) {
    const std::string sweepId = newRunId();
    for (config::Case next : cases) {
        if (beforeCase) beforeCase();
        if (stop) break;
        next.config = backend.resolve(next.config);
        next.settings.set("sweep", sweepId);

        const std::string id = newRunId();
        next.folder = library.folder() / id;

        Recorder recorder(library, listener);
        Finished finished;
        try {
            recorder.record(Started{id, timestamp(), next.config, next.settings, backend.machine(next.config)});
            if (auto reason = config::whySkipped(next.config)) {
                finished = {Status::Skipped, std::move(*reason)};
            } else {
                finished = backend.run(next, stop, [&](const Event& event) { recorder.record(event); });
            }
        } catch (const std::exception& error) {
            finished = {Status::Failed, error.what()};
        }
        recorder.finish(std::move(finished));
    }
}

}  // namespace gfnprof
