#include "library/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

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

constexpr std::size_t kMaxLineBytes = 256'000'000;

/// How long a writer that holds no lock may be silent before it is presumed dead.
constexpr std::chrono::seconds kPatience(60);

bool wasWrittenLately(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored) > std::filesystem::file_time_type::clock::now() - kPatience;
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path, Start start)
    : file_(path, O_RDWR | O_APPEND | (start == Start::New ? O_CREAT | O_EXCL : 0)) {
    struct flock range = wholeFile();
    locked_ = ::fcntl(file_.descriptor(), F_OFD_SETLK, &range) == 0;
    if (start == Start::New) return;
    if (!locked_ && (errno == EAGAIN || errno == EACCES))
        throw FileError("Another process is writing " + path.string());
    std::size_t whole = 0;
    std::size_t position = 0;
    for (std::string more; !(more = file_.read(1 << 20)).empty(); position += more.size()) {
        if (const std::size_t last = more.rfind('\n'); last != std::string::npos) whole = position + last + 1;
    }
    if (::ftruncate(file_.descriptor(), static_cast<off_t>(whole)) != 0) throw FileError::fromErrno("write", path);
}

void JournalWriter::append(const Event& event) const {
    file_.write(encodeEvent(event));
    if (std::holds_alternative<Finished>(event)) file_.sync();
}

bool JournalWriter::hasVanished() const {
    struct stat facts{};
    return ::fstat(file_.descriptor(), &facts) != 0 || facts.st_nlink == 0;
}

bool isLocked(const std::filesystem::path& path) {
    return isBeingWritten(File(path, O_RDONLY));
}

Started readStart(const std::filesystem::path& path) {
    const std::string start = File(path, O_RDONLY).read(1 << 20);
    try {
        std::optional<Event> event = decodeEvent(std::string_view(start).substr(0, start.find('\n')));
        if (!event || !std::holds_alternative<Started>(*event))
            throw std::runtime_error("it does not start with a run");
        return std::get<Started>(std::move(*event));
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path.string() + ", line 1: " + error.what());
    }
}

void JournalReader::take(std::string_view line, const EventSink& sink) {
    ++lines_;
    if (finished_ && line.find(R"("resumed")") == std::string_view::npos) return;
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    std::optional<Event> event;
    try {
        event = decodeEvent(line);
        if (event && std::holds_alternative<Started>(*event) == started_)
            throw std::runtime_error(started_ ? "it starts a second run" : "it does not start with a run");
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lines_) + ": " + error.what());
    }
    if (!event || (finished_ && !std::holds_alternative<Resumed>(*event))) return;
    if (const auto* started = std::get_if<Started>(&*event)) locked_ = started->locked;
    if (const auto* resumed = std::get_if<Resumed>(&*event)) locked_ = resumed->locked;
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
        if (bytes.size() > kMaxLineBytes)
            throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lines_ + 1) +
                            ": it is longer than 256 MB, which is the limit");
        if (more.find('\n') == std::string::npos) continue;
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
