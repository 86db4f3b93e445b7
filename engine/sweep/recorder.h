#pragma once

#include <memory>

#include "library/library.h"

namespace gfnprof {

/// Gets each event with the id of its run, after the journal has it.
using SweepListener = std::function<void(const std::string& runId, const Event& event)>;

/// Takes one run's events to its journal, its record and the listener. If the journal cannot be written, a function
/// throws FileError, but only after the others have the event: a full disk must not also lose the numbers.
class Recorder {
public:
    Recorder(Library library, SweepListener listener) : library_(std::move(library)), listener_(std::move(listener)) {}

    void begin(const Started& started);
    /// Takes a run of the library as the record, without touching its journal.
    void adopt(Run earlier);
    /// Opens the adopted run's journal to go on with it. That fails if another process has it.
    void reopen();
    /// Records that the run goes on from the checkpoint after `iteration`.
    void resume(std::int64_t iteration, Values settings, Values machine);
    void record(const Event& event);
    /// Writes the run again if its folder has been deleted, and says whether it had been.
    bool restoreIfDeleted();
    /// Never throws. Says whether the journal has all of the run.
    bool finish(Finished finished);

    Run& run() { return run_; }

private:
    void publish(const Event& event);
    std::string name() const;

    Library library_;
    SweepListener listener_;
    std::unique_ptr<JournalWriter> journal_;
    Run run_;
};

}  // namespace gfnprof
