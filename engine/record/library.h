#pragma once

// The run library: a folder with one subfolder per run. A run's journal is its record; `summary.json` beside it is a
// cache that makes listing fast.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "record/journal.h"
#include "record/run.h"

namespace gfnprof {

struct Listing {
    std::vector<Run> runs;              ///< Oldest first. They may be brief.
    std::vector<std::string> problems;  ///< One message per run that cannot be read.
};

/// Its functions throw FileError.
class Library {
public:
    explicit Library(std::filesystem::path folder);
    /// `GFNPROF_LIBRARY`, or else `$XDG_DATA_HOME/gfnprof/library`.
    static std::filesystem::path defaultFolder();

    const std::filesystem::path& folder() const { return folder_; }

    /// Adds a run, which readers see only once `started` is in its journal.
    std::unique_ptr<JournalWriter> begin(Started started) const;
    /// Through this object or a copy of it.
    bool wasBegunHere(const std::string& id) const;
    /// Saves the summary of a finished run. Failure is ignored, since the journal has it all.
    void cacheSummary(const Run& run) const;

    std::optional<Run> cachedSummary(const std::string& id) const;

    /// Of all that is in the folder, runs or not.
    std::vector<std::string> names() const;
    std::filesystem::path journalOf(const std::string& id) const;
    /// The files of a run's profile, which are absent if the run came from elsewhere.
    std::vector<std::filesystem::path> tracesOf(const Run& run) const;
    Listing list() const;
    bool contains(const std::string& id) const;
    Run load(const std::string& id) const;
    /// The runs of a result file. Those that it only lists are taken whole from this library, where it has them.
    std::vector<Run> open(const std::filesystem::path& file) const;
    /// The runs named by ids and result files, each once.
    std::vector<Run> gather(const std::vector<std::string>& names) const;

private:
    struct Begun;

    std::filesystem::path folder_;
    std::shared_ptr<Begun> begun_;
};

/// Oldest first.
void sortByStart(std::vector<Run>& runs);

/// Unique, and sorts by time: 20260131-235959-a1b2c3.
std::string newRunId();
/// Now in UTC, as 2026-01-31T23:59:59.123456Z.
std::string timestamp();

}  // namespace gfnprof
