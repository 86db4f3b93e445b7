#include "sweep/naming.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "config/backends.h"
#include "config/options.h"
#include "config/same_case.h"
#include "library/curation.h"
#include "record/sweep_file.h"
#include "sweep/scripts.h"

namespace gfnprof {
namespace {

/// A test run keeps nothing, so it has no id.
std::string runIdOf(const config::Request& request) {
    const std::vector<Value> values = request.valuesOf(config::option(opt::runId));
    return values.empty() || request[opt::testRun] ? "" : toText(values.front());
}

std::filesystem::path optionsFile(const Library& library, const std::string& runId) {
    return sweepFolder(library, runId) / "sweep.json";
}

std::optional<config::Request> keptRequest(const Library& library, const std::string& runId) {
    std::error_code ignored;
    if (!std::filesystem::exists(optionsFile(library, runId), ignored)) return std::nullopt;
    try {
        return readSweepFile(optionsFile(library, runId));
    } catch (const FileError& error) {
        throw FileError(error.what() + std::string(". Delete that file, and give the sweep's options again."));
    }
}

std::vector<config::Case> casesUnder(const std::string& runId, const config::Request& request) {
    std::vector<config::Case> cases = request.cases();
    for (std::size_t number = 1; config::Case& toRun : cases) {
        toRun.id = cases.size() == 1 ? runId : runId + "-" + std::to_string(number++);
        toRun.settings.set(opt::sweep, runId);
    }
    return cases;
}

[[noreturn]] void refuseRunId(const std::string& runId, const std::string& cause) {
    throw config::UsageError("--run-id: '" + runId + "' was run with other options: " + cause +
                             ". Give the same ones, or only the id, to resume it; or choose another id.");
}

/// An id whose runs have all been deleted, or were never begun, is free again.
void requireSameSweep(const std::string& runId, const std::vector<config::Case>& cases, const Library& library) {
    const auto kept = keptRequest(library, runId);
    const std::vector<config::Case> earlier = kept ? casesUnder(runId, *kept) : std::vector<config::Case>();
    if (std::ranges::none_of(earlier, [&](const config::Case& toRun) { return library.contains(toRun.id); })) return;
    if (earlier.size() != cases.size())
        refuseRunId(runId, text::counted(std::ssize(earlier), "run") + ", not " + text::grouped(std::ssize(cases)));
    for (std::size_t index = 0; index < cases.size(); ++index) {
        if (const auto other = config::firstDifference(earlier[index].config, cases[index].config))
            refuseRunId(runId, *other);
    }
}

void requireSameRun(const std::string& runId, const config::Case& toRun, const Library& library) {
    if (isBeingWritten(library.journalOf(toRun.id)))
        throw config::UsageError("--run-id: " + toRun.id + " is " + std::string(kRunningElsewhere) + ".");
    Started start;
    try {
        start = readStart(library.journalOf(toRun.id));
    } catch (const FileError&) {
        return;  // Its case fails with the cause, unless it starts afresh.
    }
    // One of a sweep's runs may have been made again under its own id.
    const std::string madeAs = start.settings.textOr(opt::runId);
    if (config::backendOf(start.config) == nullptr || (toRun.id != runId && madeAs != runId && madeAs != toRun.id))
        throw config::UsageError("--run-id: the library has another run called " + toRun.id + ". Choose another id.");
    if (const auto other = config::firstDifference(start.config, toRun.config)) refuseRunId(runId, *other);
}

/// Gives the library's runs that an earlier sweep of this run id added to its cases.
std::vector<std::string> addedRunsOf(const std::string& runId, const Library& library) {
    std::vector<std::string> ids = library.names();
    std::erase_if(ids, [&](const std::string& id) {
        const std::string last = id.substr(id.rfind('-') + 1);
        if (!id.starts_with(runId + "-") || !(last.starts_with('r') || last.starts_with('b'))) return true;
        try {
            return readStart(library.journalOf(id)).settings.textOr(opt::runId) != runId;
        } catch (const FileError&) {
            return true;  // Whose it is cannot be known.
        }
    });
    return ids;
}

}  // namespace

std::string idOfAutomaticRepeat(const std::string& id, std::int64_t repeat) {
    return id.empty() ? id : id + "-r" + std::to_string(repeat + 1);
}

std::string idOfBaselineCopy(const std::string& id, int copy) {
    return id.empty() ? id : id + "-b" + std::to_string(copy);
}

std::filesystem::path sweepFolder(const Library& library, const std::string& runId) {
    return library.folder() / ".sweeps" / runId;
}

config::Request completeFromLibrary(const config::Request& request, const Library& library) {
    const config::Words given = request.words();
    const std::string runId = request.has(opt::runId) ? given.find(opt::runId)->second.front() : "";
    const auto definesCases = [](const auto& entry) {
        // A script must be named again even to resume it.
        return (config::option(entry.first).role == config::Role::Config && entry.first != opt::script) ||
               std::ranges::count(Keys{opt::preset, opt::repeats, opt::largeModels, opt::param, opt::against},
                                  entry.first) > 0;
    };
    if (runId.empty() || std::ranges::any_of(given, definesCases)) return request;
    std::optional<config::Request> earlier = keptRequest(library, runId);
    if (!earlier && library.contains(runId)) earlier = requestFor(library.load(runId));
    if (!earlier) return request;
    for (const auto& [key, words] : given) earlier->set(key, words);
    return *earlier;
}

std::vector<config::Case> namedCases(const config::Request& request, const Library& library) {
    const std::string runId = runIdOf(request);
    std::vector<config::Case> cases = runId.empty() ? request.cases() : casesUnder(runId, request);
    if (!runId.empty()) requireSameSweep(runId, cases, library);
    settleScripts(cases);
    if (runId.empty()) return cases;
    if (cases.size() > 1 && library.contains(runId))
        refuseRunId(runId, "1 run, not " + text::grouped(std::ssize(cases)));
    for (const config::Case& toRun : cases) {
        if (library.contains(toRun.id)) requireSameRun(runId, toRun, library);
    }
    return cases;
}

void claimRunId(const config::Request& request, const std::vector<config::Case>& cases, const Library& library) {
    const std::string runId = runIdOf(request);
    if (runId.empty()) return;
    config::Words words = request.words();
    for (const auto once : Keys{opt::doNotLoadCheckpoint, opt::logLevel, opt::quiet}) words.erase(std::string(once));
    makeFolder(sweepFolder(library, runId));
    writeSweepFile(optionsFile(library, runId), config::Request(words));
    if (!request[opt::doNotLoadCheckpoint]) return;
    std::vector<std::string> ids = addedRunsOf(runId, library);
    for (const config::Case& toRun : cases) ids.push_back(toRun.id);
    for (const std::string& id : ids) {
        if (!library.contains(id)) continue;
        deleteRun(library, id);
        log::info("Deleted the earlier " + id + ", which the library's bin keeps for 30 days");
    }
}

}  // namespace gfnprof
