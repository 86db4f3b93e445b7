#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "record/run.h"

namespace gfnprof {

/// The brief form of every run that has ended, in one file, so that listing reads no journal twice. It is only a cache:
/// one that is absent, damaged or of another version counts as empty, and one that cannot be written is done without.
class Index {
public:
    explicit Index(const std::filesystem::path& library);

    /// Changes whenever the file does. Empty if it is absent.
    static std::string stampOf(const std::filesystem::path& journal);

    std::optional<Run> find(const std::string& id, const std::string& stamp);
    /// The run must be brief.
    void add(const Run& run, const std::string& stamp);
    /// Keeps the runs that were found or added, if that is a change.
    void save() const;

private:
    std::filesystem::path path_;
    std::map<std::string, std::string> stored_;  ///< Those that have not been asked for.
    std::map<std::string, std::string> kept_;
    bool added_ = false;
};

}  // namespace gfnprof
