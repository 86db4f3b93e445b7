#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "library/index.h"
#include "library/library.h"

namespace gfnprof {

/// What has happened in a library.
struct LibraryNews {
    struct Growth {
        std::string id;
        std::vector<Event> events;
    };

    std::vector<Run> runs;  ///< New ones, oldest first, and those that must be replaced. Finished ones may be brief.
    std::vector<Growth> growth;
    std::vector<std::string> removed;
    std::vector<std::string> renewed;    ///< Those of `runs` that have been resumed or begun anew.
    std::map<std::string, Notes> notes;  ///< Those that have changed.
    std::vector<std::string> problems;
};

/// Follows the runs of a library, whoever writes them. It polls, since a shared file system announces no changes.
class LibraryFollower {
public:
    explicit LibraryFollower(Library library) : library_(std::move(library)) {}

    /// The first call lists the library.
    LibraryNews poll();
    /// Whether a later poll may bring events that go on from what it has given of this run.
    bool expectsGrowth(const std::string& id) const { return followed_.contains(id) && !followed_.at(id).seemsDead; }

private:
    struct Followed {
        JournalReader reader;
        bool seemsDead = false;
    };

    void scan(LibraryNews& news);
    void readNotices(LibraryNews& news);
    /// Returns false if the run has no event yet.
    bool add(const std::string& id, LibraryNews& news, Index* index);
    /// Returns false once no more events can come.
    bool follow(const std::string& id, Followed& followed, LibraryNews& news) const;

    Library library_;
    std::optional<std::filesystem::file_time_type> settledAt_;
    std::set<std::string> seen_;
    std::set<std::string> awaited_;
    std::map<std::string, Notice> notices_;
    std::map<std::string, Followed> followed_;
    bool complained_ = false;
    bool listed_ = false;
};

}  // namespace gfnprof
