#pragma once

// A run's events, one line each, appended as they happen.

#include <filesystem>

#include "record/files.h"
#include "record/run.h"

namespace gfnprof {

/// Holds a lock on the journal while it lives. The system releases the lock however the process ends, which is how a
/// reader tells a running run from an interrupted one.
class JournalWriter {
public:
    explicit JournalWriter(const std::filesystem::path& path);

    /// The event is with the operating system when this returns, so it outlives the process. Throws FileError.
    void append(const Event& event) const;
    void rename(std::filesystem::path path) { file_.rename(std::move(path)); }

private:
    File file_;
};

/// Replays a journal. A last line that was cut short is left out. Throws FileError.
Run readJournal(const std::filesystem::path& path);

}  // namespace gfnprof
