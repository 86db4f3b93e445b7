#include "record/library.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <tuple>
#include <utility>

#include "record/result_file.h"

namespace gfnprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* kJournalName = "events.jsonl";
constexpr const char* kSummaryName = "summary.json";

std::string formatUtc(std::chrono::system_clock::time_point time, const char* format) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm parts{};
    ::gmtime_r(&seconds, &parts);
    std::array<char, 32> buffer{};
    return {buffer.data(), std::strftime(buffer.data(), buffer.size(), format, &parts)};
}

}  // namespace

Library::Library(fs::path folder) : folder_(std::move(folder)) {}

fs::path Library::defaultFolder() {
    const char* chosen = std::getenv("GFNPROF_LIBRARY");
    if (chosen != nullptr && chosen[0] != '\0') return chosen;
    return xdgFolder("XDG_DATA_HOME", ".local/share") / "library";
}

std::unique_ptr<JournalWriter> Library::begin(const Started& started) const {
    const fs::path run = folder_ / started.id;
    const fs::path pending = run / "events.tmp";
    std::error_code error;
    fs::create_directories(run, error);
    if (error) throw FileError("Cannot write to the library " + folder_.string() + ": " + error.message());
    auto writer = std::make_unique<JournalWriter>(pending);
    writer->append(started);
    writer->rename(run / kJournalName);
    return writer;
}

void Library::cacheSummary(const Run& run) const {
    try {
        writeResults(folder_ / run.id / kSummaryName, std::array{&run}, Detail::Brief);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): listing then replays the journal
    }
}

bool Library::contains(const std::string& id) const {
    std::error_code ignored;
    return !id.empty() && !id.starts_with('.') && id.find('/') == std::string::npos &&
           fs::exists(folder_ / id / kJournalName, ignored);
}

Run Library::load(const std::string& id) const {
    if (!contains(id)) throw FileError("There is no run '" + id + "' in the library " + folder_.string());
    Run run = readJournal(folder_ / id / kJournalName);
    run.id = id;  // A run is known by its folder, which its owner may rename.
    return run;
}

std::vector<Run> Library::open(const fs::path& file) const {
    std::vector<Run> runs = readResults(file);
    for (Run& run : runs) {
        if (run.brief && contains(run.id)) run = load(run.id);
    }
    return runs;
}

std::vector<Run> Library::gather(const std::vector<std::string>& names) const {
    std::vector<Run> runs;
    const auto add = [&](Run run) {
        if (std::ranges::count(runs, run.id, &Run::id) == 0) runs.push_back(std::move(run));
    };
    for (const std::string& name : names) {
        if (contains(name)) {
            add(load(name));
        } else if (std::error_code ignored; fs::exists(name, ignored)) {
            for (Run& run : open(name)) add(std::move(run));
        } else {
            throw FileError("'" + name + "' is neither a file nor a run in the library " + folder_.string());
        }
    }
    return runs;
}

Run Library::loadBrief(const std::string& id) const {
    try {
        std::vector<Run> cached = readResults(folder_ / id / kSummaryName);
        if (cached.size() == 1 && cached[0].id == id) return std::move(cached[0]);
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the cache is absent or damaged
    }
    return load(id);
}

Listing Library::list() const {
    Listing listing;
    std::error_code error;
    const fs::directory_iterator entries(folder_, error);
    if (error == std::errc::no_such_file_or_directory) return listing;
    if (error) throw FileError("Cannot read the library " + folder_.string() + ": " + error.message());
    for (const fs::directory_entry& entry : entries) {
        const std::string id = entry.path().filename().string();
        try {
            if (contains(id)) listing.runs.push_back(loadBrief(id));
        } catch (const FileError& problem) {
            listing.problems.emplace_back(problem.what());
        }
    }
    std::ranges::sort(listing.runs, {}, [](const Run& run) { return std::tie(run.started, run.id); });
    return listing;
}

std::string newRunId() {
    return formatUtc(std::chrono::system_clock::now(), "%Y%m%d-%H%M%S-") + randomName(6);
}

std::string timestamp() {
    const auto now = std::chrono::system_clock::now();
    const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch()).count();
    return formatUtc(now, "%Y-%m-%dT%H:%M:%S.") + std::to_string(1'000'000 + (micros % 1'000'000)).substr(1) + "Z";
}

}  // namespace gfnprof
