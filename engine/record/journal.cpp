#include "record/journal.h"

#include <fcntl.h>

#include <utility>

#include "record/event_json.h"

namespace gfnprof {
namespace {

// Locks on an open file description work between threads as well as processes, and over NFS.
struct flock wholeFile() {
    struct flock range{};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    return range;
}

bool isBeingWritten(const File& file) {
    struct flock range = wholeFile();
    return ::fcntl(file.descriptor(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND) {
    // On a file system without locks the run is still kept; it only reads as interrupted until it ends.
    struct flock range = wholeFile();
    ::fcntl(file_.descriptor(), F_OFD_SETLK, &range);
}

void JournalWriter::append(const Event& event) const {
    file_.write(encodeEvent(event));
    if (std::holds_alternative<Finished>(event)) file_.sync();
}

Run readJournal(const std::filesystem::path& path) {
    const File file(path, O_RDONLY);
    // Asked before reading, so that a run that ends meanwhile is not taken for dead.
    const bool alive = isBeingWritten(file);
    const std::string bytes = file.readAll();

    Run run;
    std::size_t start = 0;
    for (std::size_t line = 1, end = 0; (end = bytes.find('\n', start)) != std::string::npos; ++line, start = end + 1) {
        try {
            if (auto event = decodeEvent(std::string_view(bytes).substr(start, end - start)))
                run.apply(std::move(*event));
        } catch (const std::runtime_error& error) {
            throw FileError("Cannot open " + path.string() + ", line " + std::to_string(line) + ": " + error.what());
        }
    }
    if (run.id.empty()) throw FileError("Cannot open " + path.string() + ": it does not start with a run");
    if (run.status == Status::Running && !alive) {
        run.status = Status::Interrupted;
        run.reason = "its process ended before the run did";
    }
    if (run.status == Status::Running || run.status == Status::Interrupted) run.summarize();
    return run;
}

}  // namespace gfnprof
