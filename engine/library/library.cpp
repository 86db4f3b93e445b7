#include "library/library.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "library/bundle.h"
#include "library/curation.h"
#include "library/follower.h"
#include "record/result_file.h"

namespace gfnprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* kJournalName = "events.jsonl";
constexpr const char* kNoticesFolder = ".notices";
constexpr const char* kNotesNotice = "notes";

}  // namespace

fs::path Library::defaultFolder() {
    const char* chosen = std::getenv("GFNPROF_LIBRARY");
    if (chosen != nullptr && chosen[0] != '\0') return chosen;
    return xdgFolder("XDG_DATA_HOME", ".local/share") / "library";
}

fs::path Library::journalOf(const std::string& id) const {
    return folder_ / id / kJournalName;
}

std::unique_ptr<JournalWriter> Library::begin(Started started) const {
    const fs::path run = folder_ / started.id;
    const fs::path pending = run / (".gfnprof-" + randomName(8) + ".tmp");
    std::error_code error;
    fs::create_directories(run, error);
    if (error) throw FileError("Cannot write to the library " + folder_.string() + ": " + error.message());
    auto writer = std::make_unique<JournalWriter>(pending, JournalWriter::Start::New);
    started.locked = writer->isLocked();
    started.heartbeat = true;
    writer->append(started);
    if (!writer->renameUnlessTaken(run / kJournalName)) {
        fs::remove(pending, error);
        throw FileError("Another process has just started a run called " + started.id +
                        ". Leave it to that one, or choose another --run-id");
    }
    return writer;
}

void Library::giveNotice(const std::string& id, Notice::Kind kind) const {
    const std::string name = (kind == Notice::Kind::Notes ? kNotesNotice : "") + randomName(12) + "-" + id;
    const fs::path board = folder_ / kNoticesFolder;
    std::error_code error;
    fs::create_directories(board, error);
    static std::once_flag oldNoticesRemoved;
    std::call_once(oldNoticesRemoved, [&] {
        for (const auto& old : notices()) {
            if (fs::last_write_time(board / old.first, error) < fs::file_time_type::clock::now() - std::chrono::days(1))
                fs::remove(board / old.first, error);
        }
    });
    const File notice(board / name, O_WRONLY | O_CREAT);
}

std::map<std::string, Notice> Library::notices() const {
    std::map<std::string, Notice> all;
    for (const std::string& name : Library(folder_ / kNoticesFolder).names())
        all[name] = {name.substr(name.find('-') + 1),
                     name.starts_with(kNotesNotice) ? Notice::Kind::Notes : Notice::Kind::Renewed};
    return all;
}

std::string Library::hintFor(const std::string& name) const {
    if (bin().contains(name))
        return " It was deleted: gfnprof delete --undo " + text::shellWord(name) + " brings it back.";
    std::vector<std::string> ids = names();
    std::erase_if(ids, std::not_fn(isValidId));
    return text::suggestion(name, ids);
}

bool Library::isValidId(const std::string& id) {
    return !id.empty() && !id.starts_with('.') && id.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

bool Library::contains(const std::string& id) const {
    std::error_code ignored;
    return isValidId(id) && fs::exists(journalOf(id), ignored);
}

bool Library::hasNamesakeOf(const Run& run) const {
    try {
        return contains(run.id) && readStart(journalOf(run.id)).time != run.started;
    } catch (const FileError&) {
        return true;
    }
}

void Library::require(const std::string& id) const {
    if (!contains(id))
        throw FileError("There is no run '" + id + "' in the library " + folder_.string() + "." + hintFor(id));
}

Run Library::load(const std::string& id) const {
    require(id);
    std::optional<Run> run = JournalReader(journalOf(id)).replay();
    if (!run) throw FileError("Cannot open " + journalOf(id).string() + ": it has no events yet");
    run->id = id;  // A run is known by its folder, which its owner may rename.
    run->notes = readNotes(*this, id);
    return std::move(*run);
}

std::optional<Run> Library::find(const std::string& id) const {
    try {
        return load(id);
    } catch (const FileError& error) {
        return contains(id) ? std::optional(damagedRun(id, error.what())) : std::nullopt;
    }
}

std::vector<Run> Library::open(const fs::path& file) const {
    std::vector<Run> runs = isBundle(file) ? readBundle(file) : readResults(file);
    renameClashing(runs, [this](const Run& run) { return hasNamesakeOf(run); });
    for (Run& run : runs) {
        if (run.brief && contains(run.id)) run = load(run.id);
        run.origin = file.filename().string();
    }
    return runs;
}

std::vector<std::string> Library::idsOf(const std::string& name) const {
    if (contains(name)) return {name};
    const std::vector<Run> all = list().runs;
    std::set<std::string> sweeps{name};
    for (const Run& run : all) {
        if (run.notes.sweepName == name && run.settings.has(opt::sweep)) sweeps.insert(run.settings.textOr(opt::sweep));
    }
    std::vector<std::string> ids;
    for (const Run& run : all) {
        if (!name.empty() && (run.notes.sweepName == name || sweeps.contains(run.settings.textOr(opt::sweep))))
            ids.push_back(run.id);
    }
    return ids;
}

std::vector<Run> Library::gather(const std::vector<std::string>& names) const {
    std::vector<Run> runs;
    std::map<std::string, std::string> startOf;
    const auto add = [&](Run run) {
        if (startOf.emplace(run.id, run.started).second) runs.push_back(std::move(run));
    };
    for (const std::string& name : names) {
        if (contains(name)) {
            add(load(name));
        } else if (std::error_code ignored; fs::exists(name, ignored)) {
            std::vector<Run> opened = open(name);
            renameClashing(opened,
                           [&](const Run& run) { return startOf.contains(run.id) && startOf[run.id] != run.started; });
            for (Run& run : opened) add(std::move(run));
        } else if (const std::vector<std::string> ids = idsOf(name); !ids.empty()) {
            for (const std::string& id : ids) add(load(id));
        } else {
            throw FileError("'" + name + "' is neither a file nor a run in the library " + folder_.string() + "." +
                            hintFor(name));
        }
    }
    return runs;
}

std::vector<std::string> Library::names() const {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error))
        names.push_back(entry->path().filename().string());
    if (error && error != std::errc::no_such_file_or_directory)
        throw FileError("Cannot read the library " + folder_.string() + ": " + error.message());
    return names;
}

std::vector<fs::path> Library::tracesOf(const Run& run) const {
    std::vector<fs::path> files;
    if (!run.profile || !contains(run.id)) return files;
    for (const TraceFile& file : run.profile->traces) files.push_back(folder_ / run.id / file.name);
    return files;
}

Listing Library::list() const {
    LibraryNews news = LibraryFollower(*this).poll();
    return {std::move(news.runs), std::move(news.problems)};
}

Run damagedRun(const std::string& id, const std::string& cause) {
    return {.id = id, .status = Status::Failed, .reason = cause, .damaged = true};
}

void renameClashing(std::vector<Run>& runs, const std::function<bool(const Run&)>& clash) {
    const auto suffixOf = [](const Run& run) {
        std::string digits = run.started;
        std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
        return "~" + digits.substr(digits.size() - std::min<std::size_t>(digits.size(), 6));
    };
    for (Run& run : runs) {
        if (!clash(run)) continue;
        run.id += suffixOf(run);
        if (run.settings.has(opt::sweep))
            run.settings.set(opt::sweep, run.settings.textOr(opt::sweep) + suffixOf(runs.front()));
    }
}

void sortByStart(std::vector<Run>& runs) {
    // Runs are large, so each is moved only once.
    std::vector<Run*> order(runs.size());
    std::ranges::transform(runs, order.begin(), [](Run& run) { return &run; });
    std::ranges::sort(order, {}, [](const Run* run) { return std::tie(run->started, run->id); });
    std::vector<Run> sorted;
    sorted.reserve(runs.size());
    for (Run* run : order) sorted.push_back(std::move(*run));
    runs = std::move(sorted);
}

std::string newRunId() {
    return fmt::format("{:%Y%m%d-%H%M%S}-{}",
                       fmt::gmtime(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())),
                       randomName(6));
}

std::string timestamp() {
    const auto micros = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", fmt::gmtime(micros / 1'000'000), micros % 1'000'000);
}

}  // namespace gfnprof
