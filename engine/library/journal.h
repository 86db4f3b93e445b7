#pragma once

// A run's events, one line each, appended as they happen.

#include <filesystem>
#include <optional>
#include <thread>
#include <utility>

#include "base/files.h"
#include "record/run.h"

namespace gfnprof {

/// Holds a lock on the journal while it lives. The system releases the lock however the process ends, which is how a
/// reader tells a running run from an interrupted one. Some file systems show a lock only to its own host, so it also
/// renews the journal's time every few seconds.
class JournalWriter {
public:
    enum class Start : std::uint8_t { New, AfterLastLine };
    /// Going on with a journal drops a line that was cut off, and throws FileError if another writer has it.
    JournalWriter(const std::filesystem::path& path, Start start);

    /// The event is with the operating system when this returns, so it outlives the process. Throws FileError, also if
    /// another process has written to the journal.
    void append(const Event& event);
    /// Does nothing and gives false if there is a file of that name.
    bool renameUnlessTaken(std::filesystem::path path) { return file_.renameUnlessTaken(std::move(path)); }

    bool isLocked() const { return locked_; }
    /// Whether its file has been deleted or moved away, so that what is appended will not be found.
    bool hasVanished() const;

private:
    File file_;
    std::size_t size_ = 0;
    bool locked_ = false;
    std::jthread heartbeat_;
};

/// Whether a writer lives, as far as this host can tell. Throws FileError.
bool isBeingWritten(const std::filesystem::path& path);
/// Reads only the first event. Throws FileError.
Started readStart(const std::filesystem::path& path);

/// Reads a journal as it grows. Its functions throw FileError.
class JournalReader {
public:
    explicit JournalReader(std::filesystem::path path) : path_(std::move(path)) {}

    /// The events since the last call. A line is left alone until it is whole, and one that cannot be read is
    /// reported as `UnreadLines`.
    void read(const EventSink& sink);
    /// Takes the place of the first `read`. It gives nothing if there is no whole line yet.
    std::optional<Run> replay();

    /// The end that the run has come to, if its writer was gone at the last `read` without having finished it.
    std::optional<Finished> interruption() const;
    /// A writer without a lock is only presumed dead, and may write again.
    bool mayGrow() const { return !finished_ && (alive_ || !locked_); }

private:
    void takeLine(std::string_view line, const EventSink& sink);
    void take(Event event, const EventSink& sink);
    void leaveOut(const std::string& cause, const EventSink& sink) const;
    void noteWriter(bool locked, bool heartbeat, const Values& machine);

    std::filesystem::path path_;
    std::size_t position_ = 0;
    std::size_t lineNumber_ = 1;
    bool started_ = false;
    bool locked_ = false;
    bool beatsElsewhere_ = false;  ///< The writer is on another host, and renews the journal's time.
    bool finished_ = false;
    bool alive_ = true;
};

}  // namespace gfnprof
