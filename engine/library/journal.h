#pragma once

// A run's events, one line each, appended as they happen.

#include <filesystem>
#include <optional>
#include <utility>

#include "base/files.h"
#include "record/run.h"

namespace gfnprof {

/// Holds a lock on the journal while it lives. The system releases the lock however the process ends, which is how a
/// reader tells a running run from an interrupted one.
class JournalWriter {
public:
    enum class Start : std::uint8_t { New, AfterLastLine };
    /// Going on with a journal drops a line that was cut off, and throws FileError if another writer has it.
    JournalWriter(const std::filesystem::path& path, Start start);

    /// The event is with the operating system when this returns, so it outlives the process. Throws FileError.
    void append(const Event& event) const;
    void rename(std::filesystem::path path) { file_.renameUnlessTaken(std::move(path)); }

    bool isLocked() const { return locked_; }
    /// Whether its file has been deleted, so that what is appended will be lost.
    bool hasVanished() const;

private:
    File file_;
    bool locked_ = false;
};

/// Whether a writer holds the journal's lock. Throws FileError.
bool isLocked(const std::filesystem::path& path);
/// Reads only the first event. Throws FileError.
Started readStart(const std::filesystem::path& path);

/// Reads a journal as it grows. Its functions throw FileError.
class JournalReader {
public:
    explicit JournalReader(std::filesystem::path path) : path_(std::move(path)) {}

    /// The events since the last call. A line is left alone until it is whole.
    void read(const EventSink& sink);
    /// Takes the place of the first `read`. It gives nothing if there is no whole line yet.
    std::optional<Run> replay();

    /// The end that the run has come to, if its writer was gone at the last `read` without having finished it.
    std::optional<Finished> interruption() const;
    /// A writer without a lock is only presumed dead, and may write again.
    bool mayGrow() const { return !finished_ && (alive_ || !locked_); }

private:
    void take(std::string_view line, const EventSink& sink);

    std::filesystem::path path_;
    std::size_t position_ = 0;
    std::size_t lines_ = 0;
    bool started_ = false;
    bool locked_ = false;
    bool finished_ = false;
    bool alive_ = true;
};

}  // namespace gfnprof
