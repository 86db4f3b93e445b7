#include "library/curation.h"

#include <chrono>

#include "base/json_document.h"
#include "base/text.h"
#include "record/json_parts.h"

namespace gfnprof {
namespace {

constexpr const char* kNotesFormat = "gfnprof-notes";
constexpr std::chrono::days kKeptInBin(30);

std::filesystem::path notesFile(const Library& library, const std::string& id) {
    return library.folder() / id / "notes.json";
}

void moveRun(const Library& from, const Library& to, const std::string& id) {
    std::error_code error;
    std::filesystem::create_directories(to.folder(), error);
    if (!error) std::filesystem::rename(from.folder() / id, to.folder() / id, error);
    if (error) throw FileError("Cannot move " + id + " to " + to.folder().string() + ": " + error.message());
}

}  // namespace

Notes readNotes(const Library& library, const std::string& id) {
    const std::filesystem::path path = notesFile(library, id);
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return {};
    Notes notes;
    json::visitFile(path, [&](const json::Reader& top) {
        top.requireFormat(kNotesFormat, 1);
        notes = json::read<Notes>(top);
    });
    return notes;
}

void writeNotes(const Library& library, const std::string& id, const Notes& notes) {
    library.require(id);
    json::Json document{{"format", kNotesFormat}, {"version", 1}};
    document.update(json::write(notes));
    writeFileAtomically(notesFile(library, id), json::dump(document) + "\n");
    library.giveNotice(id, Notice::Kind::Notes);
}

void deleteRun(const Library& library, const std::string& id) {
    library.require(id);
    if (isBeingWritten(library.journalOf(id)))
        throw FileError("Cannot delete " + id + " while it is running. Stop it first.");
    const Library bin = library.bin();
    const auto now = std::filesystem::file_time_type::clock::now();
    std::error_code error;
    for (const std::string& old : bin.names()) {
        const auto deleted = std::filesystem::last_write_time(bin.folder() / old, error);
        if (!error && deleted < now - kKeptInBin) std::filesystem::remove_all(bin.folder() / old, error);
    }
    if (bin.contains(id)) std::filesystem::rename(bin.folder() / id, bin.folder() / (id + "-" + randomName(4)), error);
    // Before the move, or another process could take it for long deleted.
    std::filesystem::last_write_time(library.folder() / id, now, error);
    moveRun(library, bin, id);
}

bool isDeleted(const Library& library, const std::string& id) {
    return library.bin().contains(id);
}

void restoreRun(const Library& library, const std::string& id) {
    if (!isDeleted(library, id))
        throw FileError("There is no deleted run '" + id + "' in " + library.folder().string() + "." +
                        text::suggestion(id, library.bin().names()));
    if (library.contains(id))
        throw FileError("Cannot bring back " + id + ": the library has another run of that name.");
    moveRun(library.bin(), library, id);
}

}  // namespace gfnprof
