#pragma once

// Sweeps with a run id. The library keeps each one's options, so that the id always means the same cases.

#include <filesystem>
#include <vector>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof {

inline constexpr std::string_view kRunningElsewhere =
    "running in another process. If that was on another host and has died, try again in a minute";

/// Whether running its id again leaves the run as it is.
inline bool isDone(Status status) {
    return status == Status::Completed || status == Status::Skipped;
}

/// Give the id of a run that the sweep adds to the one called `id`. They are empty if that is. `repeat` counts from 0.
std::string idOfAutomaticRepeat(const std::string& id, std::int64_t repeat);
std::string idOfBaselineCopy(const std::string& id, int copy);

/// Where the library keeps what belongs to a whole sweep.
std::filesystem::path sweepFolder(const Library& library, const std::string& runId);

/// A request that has a known run id and no option of a case gets the options that the id was run with.
config::Request completeFromLibrary(const config::Request& request, const Library& library);

/// The request's cases, with their ids if it has a run id. Changes nothing. Throws config::UsageError if the id stands
/// for other options or is running, and FileError.
std::vector<config::Case> namedCases(const config::Request& request, const Library& library);

/// Keeps the request under its run id, if it has one, and deletes the earlier runs if it says so. Throws FileError.
void claimRunId(const config::Request& request, const std::vector<config::Case>& cases, const Library& library);

}  // namespace gfnprof
