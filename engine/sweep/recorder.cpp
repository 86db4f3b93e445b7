#include "sweep/recorder.h"

#include <atomic>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "report/labels.h"
#include "report/profile_tables.h"
#include "report/remarks.h"

namespace gfnprof {
namespace {

/// Every run of a sweep would say the same, so this warns once.
void warnOfGpuProblem(const Run& run) {
    static std::atomic<bool> hasWarned = false;
    if (run.machine.has(kGpuProblem) && !hasWarned.exchange(true)) log::warning(describeGpuProblem(run));
}

}  // namespace

void Recorder::begin(const Started& started) {
    publish(started);
    log::info("Started " + name());
    journal_ = library_.begin(started);
    // Followers may know an earlier run of a chosen id, and take it to be over.
    if (started.settings.has(opt::runId)) library_.giveNotice(started.id);
}

void Recorder::adopt(Run earlier) {
    run_ = std::move(earlier);
    if (listener_) listener_(run_.id, Started{run_.id, run_.started, run_.config, run_.settings, run_.machine});
}

void Recorder::reopen() {
    journal_ = std::make_unique<JournalWriter>(library_.journalOf(run_.id), JournalWriter::Start::AfterLastLine);
}

void Recorder::resume(std::int64_t iteration, Values settings, Values machine) {
    record(Resumed{iteration, timestamp(), std::move(settings), std::move(machine), journal_->isLocked(), true});
    library_.giveNotice(run_.id);
    log::info("Resumed " + name() + " after iteration " + text::grouped(iteration));
}

void Recorder::record(const Event& event) {
    try {
        journal_->append(event);
    } catch (const FileError&) {
        journal_.reset();  // Anything after a partial line would make the journal unreadable.
        publish(event);
        throw;
    }
    publish(event);
}

bool Recorder::finish(Finished finished) {
    try {
        restoreIfDeleted();
        if (journal_) journal_->append(finished);
    } catch (const FileError& error) {
        finished.status = Status::Failed;
        finished.reason = error.what();
        journal_.reset();
    }
    publish(finished);
    if (run_.status == Status::Failed) {
        log::error("Failed " + name() + ": " + run_.reason);
    } else if (run_.status == Status::Skipped) {
        log::info("Skipped " + name() + ": " + run_.reason);
    } else {
        log::info((run_.status == Status::Stopped ? "Stopped " : "Completed ") + name() + ": " +
                  text::grouped(run_.summary.iterations) + " timed iterations, median " +
                  text::significant(run_.summary.medianMs) + " ms");
    }
    return std::exchange(journal_, nullptr) != nullptr;
}

bool Recorder::restoreIfDeleted() {
    if (!journal_ || !journal_->hasVanished()) return false;
    journal_.reset();
    log::warning("The folder of " + run_.id + " was deleted while it ran. Writing the run again.");
    run_.replay([this](const Event& event) {
        if (const auto* started = std::get_if<Started>(&event)) {
            journal_ = library_.begin(*started);
        } else if (!std::holds_alternative<Finished>(event)) {
            journal_->append(event);
        }
    });
    library_.giveNotice(run_.id);
    return true;
}

void Recorder::publish(const Event& event) {
    run_.apply(event);
    if (std::holds_alternative<Started>(event) || std::holds_alternative<Described>(event)) warnOfGpuProblem(run_);
    if (const auto* message = std::get_if<Message>(&event)) log::info(message->text);
    if (const auto* remark = std::get_if<Remark>(&event)) log::info(remark->text);
    if (const auto* cycle = std::get_if<Profile>(&event); cycle != nullptr && cycle->steps > 0) {
        const auto rows = static_cast<std::size_t>(run_.settings[opt::profileTableSize]);
        log::info("Profiled " + name() + ". " + report::describeProfile(*cycle, run_) +
                  report::topTables(*cycle, rows));
    }
    if (listener_) listener_(run_.id, event);
}

std::string Recorder::name() const {
    return fullLabel(run_) + " (" + run_.id + ")";
}

}  // namespace gfnprof
