#include "record/journal.h"

#include <fcntl.h>

#include <chrono>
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

/// How long a writer that holds no lock may be silent before it is presumed dead.
constexpr std::chrono::seconds kPatience(60);

bool wasWrittenLately(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored) > std::filesystem::file_time_type::clock::now() - kPatience;
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND) {
    struct flock range = wholeFile();
    locked_ = ::fcntl(file_.descriptor(), F_OFD_SETLK, &range) == 0;
}

void JournalWriter::append(const Event& event) const {
    file_.write(encodeEvent(event));
    if (std::holds_alternative<Finished>(event)) file_.sync();
}

bool isLocked(const std::filesystem::path& path) {
    return isBeingWritten(File(path, O_RDONLY));
}

void JournalReader::take(std::string_view line, const EventSink& sink) {
    ++lines_;
    if (finished_ || line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    std::optional<Event> event;
    try {
        event = decodeEvent(line);
        if (event && std::holds_alternative<Started>(*event) == started_)
            throw std::runtime_error(started_ ? "it starts a second run" : "it does not start with a run");
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lines_) + ": " + error.what());
    }
    if (!event) return;
    if (const auto* started = std::get_if<Started>(&*event)) locked_ = started->locked;
    started_ = true;
    finished_ = std::holds_alternative<Finished>(*event);
    sink(std::move(*event));
}

void JournalReader::read(const EventSink& sink) {
    // Opened anew each time, which is when a network file system looks for changes.
    const File file(path_, O_RDONLY);
    // Asked before reading, so that a run that ends meanwhile is not taken for dead.
    const bool held = isBeingWritten(file);
    file.seek(position_);
    std::string bytes;
    for (std::string more; !(more = file.read(1 << 20)).empty();) {
        bytes += more;
        std::size_t start = 0;
        for (std::size_t end = 0; (end = bytes.find('\n', start)) != std::string::npos; start = end + 1)
            take(std::string_view(bytes).substr(start, end - start), sink);
        position_ += start;
        bytes.erase(0, start);
    }
    alive_ = held || (!locked_ && wasWrittenLately(path_));
}

std::optional<Finished> JournalReader::interruption() const {
    if (finished_ || alive_) return std::nullopt;
    return Finished{Status::Interrupted,
                    locked_ ? "its process ended before the run did" : "nothing has been written for a minute"};
}

std::optional<Run> JournalReader::replay() {
    Run run;
    read([&](Event event) { run.apply(std::move(event)); });
    if (!started_ && !alive_) throw FileError("Cannot open " + path_.string() + ": it does not start with a run");
    if (!started_) return std::nullopt;
    if (auto death = interruption()) run.apply(std::move(*death));
    if (run.status == Status::Running) run.summarize();
    return run;
}

}  // namespace gfnprof
