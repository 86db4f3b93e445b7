#include "library/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <array>
#include <clocale>
#include <ctime>
#include <map>
#include <memory>

#include "base/text.h"
#include "library/curation.h"
#include "record/event_json.h"
#include "record/result_file.h"

namespace gfnprof {
namespace {

constexpr const char* kRunsEntry = "runs.json";
constexpr std::size_t kMaxBundleBytes = 4'000'000'000;

using Archive = std::unique_ptr<archive, decltype(&archive_free)>;
using Entries = std::map<std::string, std::string>;

/// libarchive gives no name for an entry that the thread's locale cannot spell, and a folder can have any name.
class Utf8Locale {
public:
    Utf8Locale() = default;
    ~Utf8Locale() { ::uselocale(earlier_); }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

private:
    static inline const locale_t kLocale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    locale_t earlier_ = ::uselocale(kLocale);
};

void requireOk(long status, const Archive& zip, const std::string& action, const std::filesystem::path& path) {
    if (status >= ARCHIVE_OK) return;
    const char* cause = archive_error_string(zip.get());
    throw FileError("Cannot " + action + " " + path.string() + ": " +
                    (action == "open" ? "the zip file is cut off, damaged or unreadable. " : "") +
                    (cause != nullptr ? cause : ""));
}

/// A bundle that was unpacked and zipped again has its files in a folder. macOS adds others, named such as ._runs.json.
Entries besideRunsEntry(Entries entries, const std::filesystem::path& path) {
    if (entries.contains(kRunsEntry)) return entries;
    std::vector<std::string> found;
    for (const auto& entry : entries) {
        if (std::filesystem::path(entry.first).filename() == kRunsEntry) found.push_back(entry.first);
    }
    if (found.size() != 1) {
        throw FileError("Cannot open " + path.string() +
                        (found.empty() ? ": it has no runs.json, so gfnprof did not make it"
                                       : ": it holds several bundles, such as " + found[0] + " and " + found[1] +
                                             ". Zip each by itself"));
    }
    const std::size_t folderLength = found.front().size() - std::string_view(kRunsEntry).size();
    Entries inside;
    for (auto& [name, bytes] : entries) {
        if (name.starts_with(found.front().substr(0, folderLength)))
            inside[name.substr(folderLength)] = std::move(bytes);
    }
    return inside;
}

/// Its names are only ever looked up, and never used as paths.
Entries unzip(const std::filesystem::path& path) {
    const Utf8Locale locale;
    const Archive zip(archive_read_new(), archive_free);
    archive_read_support_format_zip(zip.get());
    requireOk(archive_read_open_filename(zip.get(), path.c_str(), 65536), zip, "open", path);
    Entries entries;
    std::size_t total = 0;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        requireOk(status == ARCHIVE_WARN ? ARCHIVE_OK : status, zip, "open", path);
        const char* name = archive_entry_pathname(entry);
        std::string& bytes = entries[text::replaced(name != nullptr ? name : "", "\\", "/")];
        std::array<char, 65536> buffer;
        for (la_ssize_t count = 0; (count = archive_read_data(zip.get(), buffer.data(), buffer.size())) != 0;) {
            requireOk(count, zip, "open", path);
            bytes.append(buffer.data(), static_cast<std::size_t>(count));
            total += static_cast<std::size_t>(count);
            if (total > kMaxBundleBytes || archive_entry_size(entry) > static_cast<la_int64_t>(kMaxBundleBytes))
                throw FileError("Cannot open " + path.string() + ": it unpacks to more than 4 GB, the limit");
        }
    }
    return besideRunsEntry(std::move(entries), path);
}

std::vector<Run> runsIn(const Entries& entries, const std::filesystem::path& path) {
    try {
        return decodeResults(entries.at(kRunsEntry));
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path.string() + ": " + error.what());
    }
}

/// Runs go by number, since an id can hold letters that zip tools disagree about.
std::string traceEntry(std::size_t run, const std::string& name) {
    return "run-" + std::to_string(run + 1) + "/" + name;
}

void addMissingTraces(const Run& run, std::size_t number, const Entries& entries, const Library& library) {
    for (const std::filesystem::path& trace : library.tracesOf(run)) {
        const auto entry = entries.find(traceEntry(number, trace.filename()));
        if (entry != entries.end() && !std::filesystem::exists(trace)) writeFileAtomically(trace, entry->second);
    }
}

void addToLibrary(const Run& run, std::size_t number, const Entries& entries, const Library& library) {
    const ScratchFolder scratch(library.folder() / (".import-" + randomName(8)));
    const Library staging(scratch.path());
    std::string journal;
    run.replay([&](const Event& event) { journal += encodeEvent(event); });
    makeFolder(staging.folder() / run.id);
    writeFileAtomically(staging.journalOf(run.id), journal);
    if (run.notes != Notes()) writeNotes(staging, run.id, run.notes);
    addMissingTraces(run, number, entries, staging);
    std::error_code error;
    std::filesystem::rename(staging.folder() / run.id, library.folder() / run.id, error);
    if (error)
        throw FileError("Cannot add " + run.id + " to the library " + library.folder().string() + ": " +
                        error.message());
}

}  // namespace

void writeBundle(const std::filesystem::path& path, const std::string& results, std::span<const Run* const> runs,
                 const Library& library) {
    std::string bytes;
    const Archive zip(archive_write_new(), archive_free);
    archive_write_set_format_zip(zip.get());
    archive_write_set_bytes_in_last_block(zip.get(), 1);
    const auto append = [](archive* /*zip*/, void* target, const void* data, std::size_t size) {
        static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    requireOk(archive_write_open(zip.get(), &bytes, nullptr, append, nullptr), zip, "write", path);
    std::size_t total = 0;
    const auto add = [&](const std::string& name, const std::string& contents) {
        total += contents.size();
        if (total > kMaxBundleBytes)
            throw FileError("These runs and their traces make more than 4 GB, the limit for a bundle. Export fewer.");
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                                  archive_entry_free);
        archive_entry_set_pathname(entry.get(), name.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
        archive_entry_set_size(entry.get(), std::ssize(contents));
        requireOk(archive_write_header(zip.get(), entry.get()), zip, "write", path);
        requireOk(archive_write_data(zip.get(), contents.data(), contents.size()), zip, "write", path);
    };
    add(kRunsEntry, results);
    for (std::size_t number = 0; number < runs.size(); ++number) {
        for (const std::filesystem::path& trace : library.tracesOf(*runs[number])) {
            if (std::error_code ignored; std::filesystem::exists(trace, ignored))
                add(traceEntry(number, trace.filename()), readFile(trace));
        }
    }
    requireOk(archive_write_close(zip.get()), zip, "write", path);
    writeFileAtomically(path, bytes);
}

std::string describeMissingTraces(std::span<const Run* const> runs, const Library& library) {
    std::int64_t missing = 0;
    std::error_code ignored;
    for (const Run* run : runs) {
        missing += run->profile ? std::ssize(run->profile->traces) : 0;
        for (const std::filesystem::path& trace : library.tracesOf(*run))
            missing -= std::filesystem::exists(trace, ignored) ? 1 : 0;
    }
    return missing == 0 ? "" : "Left out " + text::counted(missing, "trace") + " that the library does not have.";
}

bool isBundle(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && File(path, O_RDONLY).read(4) == "PK\x03\x04";
}

bool isZipWithoutRuns(const std::filesystem::path& path) {
    if (!isBundle(path)) return false;
    const Utf8Locale locale;
    const Archive zip(archive_read_new(), archive_free);
    archive_read_support_format_zip(zip.get());
    int status = archive_read_open_filename(zip.get(), path.c_str(), 65536);
    for (archive_entry* entry = nullptr; status == ARCHIVE_OK || status == ARCHIVE_WARN;) {
        status = archive_read_next_header(zip.get(), &entry);
        const char* name = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
        if (name != nullptr && std::string_view(name).ends_with(kRunsEntry)) return false;
    }
    return status == ARCHIVE_EOF;
}

std::vector<Run> readBundle(const std::filesystem::path& path) {
    return runsIn(unzip(path), path);
}

Imported importRuns(const std::filesystem::path& path, const Library& library) {
    const Entries entries = isBundle(path) ? unzip(path) : Entries();
    std::vector<Run> runs = entries.empty() ? readResults(path) : runsIn(entries, path);
    renameClashing(
        runs, [&](const Run& run) { return (library.contains(run.id) ? library : library.bin()).hasNamesakeOf(run); });
    for (const Run& run : runs) {
        if (!Library::isValidId(run.id))
            throw FileError("Cannot import " + path.string() + ": '" + run.id + "' cannot name a run's folder");
        if (run.brief && !library.contains(run.id))
            throw FileError("Cannot import " + path.string() + ": it only lists " + run.id +
                            ". Export the run from its library.");
    }
    Imported imported;
    for (std::size_t number = 0; number < runs.size(); ++number) {
        const Run& run = runs[number];
        const bool present = library.contains(run.id);
        // The deleted one may have traces and notes that the file lacks.
        if (!present && isDeleted(library, run.id)) restoreRun(library, run.id);
        (library.contains(run.id) ? addMissingTraces : addToLibrary)(run, number, entries, library);
        (present ? imported.present : imported.added).push_back(run.id);
    }
    return imported;
}

std::string Imported::describe() const {
    return "Imported " + text::counted(std::ssize(added), "run") +
           (present.empty() ? "." : "; the library already had " + text::grouped(std::ssize(present)) + ".");
}

}  // namespace gfnprof
