#pragma once

// The run library: a folder with one subfolder per run, whose journal is its record.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "library/journal.h"
#include "record/run.h"

namespace gfnprof {

struct Listing {
    std::vector<Run> runs;              ///< Oldest first. Those that have ended are brief.
    std::vector<std::string> problems;  ///< What else cannot be read.
};

/// Tells those who follow a library of a change to a run that they may take to be over.
struct Notice {
    enum class Kind : std::uint8_t {
        Renewed,  ///< It has been resumed or begun anew.
        Notes
    };

    std::string id;
    Kind kind = Kind::Renewed;
};

/// Its functions throw FileError.
class Library {
public:
    explicit Library(std::filesystem::path folder) : folder_(std::move(folder)) {}
    /// `GFNPROF_LIBRARY`, or else `$XDG_DATA_HOME/gfnprof/library`.
    static std::filesystem::path defaultFolder();

    const std::filesystem::path& folder() const { return folder_; }

    /// Adds a run, which readers see only once `started` is in its journal.
    std::unique_ptr<JournalWriter> begin(Started started) const;

    void giveNotice(const std::string& id, Notice::Kind kind = Notice::Kind::Renewed) const;
    /// Gives the recent notices by their file names.
    std::map<std::string, Notice> notices() const;
    /// Where deleted runs wait.
    Library bin() const { return Library(folder_ / ".deleted"); }

    /// Lists all that is in the folder, runs or not.
    std::vector<std::string> names() const;
    std::filesystem::path journalOf(const std::string& id) const;
    /// The files of a run's profile, which are absent if the run came from elsewhere.
    std::vector<std::filesystem::path> tracesOf(const Run& run) const;
    Listing list() const;
    static bool isValidId(const std::string& id);
    bool contains(const std::string& id) const;
    /// Whether its id stands for another run here.
    bool hasNamesakeOf(const Run& run) const;
    void require(const std::string& id) const;
    Run load(const std::string& id) const;
    /// Never throws: it gives nothing if there is no such run, and a damaged run if it cannot be read.
    std::optional<Run> find(const std::string& id) const;
    /// The runs of a result file or a bundle. Those that it only lists are taken whole from this library, where it has
    /// them.
    std::vector<Run> open(const std::filesystem::path& file) const;
    /// Gives the id itself if it is of a run, or else the runs of the sweep that has it as its id or its name.
    std::vector<std::string> idsOf(const std::string& name) const;
    /// The runs named by ids, sweeps and result files, each once.
    std::vector<Run> gather(const std::vector<std::string>& names) const;

private:
    /// What may have been meant by a name that is no run.
    std::string hintFor(const std::string& name) const;

    std::filesystem::path folder_;
};

Run damagedRun(const std::string& id, const std::string& cause);

/// Chosen ids are not unique beyond one library. The runs of a file that `clash` get a suffix from their start time,
/// and their sweeps one from the file's first run.
void renameClashing(std::vector<Run>& runs, const std::function<bool(const Run&)>& clash);

/// Puts the oldest first.
void sortByStart(std::vector<Run>& runs);

/// An id is unique, and sorts by time: 20260131-235959-a1b2c3.
std::string newRunId();
/// Gives the time in UTC, as 2026-01-31T23:59:59.123456Z.
std::string timestamp();

}  // namespace gfnprof
