#include "library/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <limits>
#include <mutex>

#include "base/system.h"
#include "base/text.h"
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

bool isLocked(const File& file) {
    struct flock range = wholeFile();
    return ::fcntl(file.descriptor(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

constexpr std::size_t kMaxLineBytes = 256'000'000;

/// How long a writer whose lock cannot be seen may be silent before it is presumed dead.
constexpr std::chrono::seconds kPatience(60);
constexpr std::chrono::seconds kHeartbeat(10);

bool wasWrittenLately(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored) > std::filesystem::file_time_type::clock::now() - kPatience;
}

void beat(const std::stop_token& stop, int descriptor) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, kHeartbeat, [&] { return stop.stop_requested(); }))
        ::futimens(descriptor, nullptr);
}

/// A last line needs no line feed. One that was cut off cannot pass for whole, since it would lack its last brace.
bool isWholeEvent(std::string_view line) {
    try {
        return line.find('}') != std::string_view::npos && decodeEvent(line).has_value();
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path, Start start)
    : file_(path, O_RDWR | O_APPEND | (start == Start::New ? O_CREAT | O_EXCL : 0)) {
    struct flock range = wholeFile();
    locked_ = ::fcntl(file_.descriptor(), F_OFD_SETLK, &range) == 0;
    if (!locked_ && start != Start::New && (errno == EAGAIN || errno == EACCES))
        throw FileError("Another process is writing " + path.string());
    std::size_t position = 0;
    for (std::string more; !(more = file_.read(1 << 20)).empty(); position += more.size()) {
        if (const std::size_t last = more.rfind('\n'); last != std::string::npos) size_ = position + last + 1;
    }
    if (size_ < position) {
        file_.seek(size_);
        if (isWholeEvent(file_.read(kMaxLineBytes))) {
            file_.write("\n");
            size_ = position + 1;
        } else if (::ftruncate(file_.descriptor(), static_cast<off_t>(size_)) != 0) {
            throw FileError::fromErrno("write", path);
        }
    }
    heartbeat_ = std::jthread(beat, file_.descriptor());
}

void JournalWriter::append(const Event& event) {
    // A writer that was suspended for long has been presumed dead, and another may have taken its run over.
    if (::lseek(file_.descriptor(), 0, SEEK_END) != static_cast<off_t>(size_))
        throw FileError("Another process has written to " + file_.path().string() + ", so this one leaves it alone");
    const std::string line = encodeEvent(event);
    file_.write(line);
    size_ += line.size();
    if (std::holds_alternative<Finished>(event)) file_.sync();
}

bool JournalWriter::hasVanished() const {
    struct stat ours{};
    struct stat named{};
    return ::fstat(file_.descriptor(), &ours) != 0 || ::stat(file_.path().c_str(), &named) != 0 ||
           ours.st_ino != named.st_ino;
}

bool isBeingWritten(const std::filesystem::path& path) {
    if (isLocked(File(path, O_RDONLY))) return true;
    try {
        if (!wasWrittenLately(path)) return false;
        const std::optional<Run> run = JournalReader(path).replay();
        return run && run->status == Status::Running;
    } catch (const FileError&) {
        return false;  // It is damaged, and must not be kept from being deleted.
    }
}

Started readStart(const std::filesystem::path& path) {
    const File file(path, O_RDONLY);
    std::string start;
    for (std::string more; start.size() < kMaxLineBytes && more.find('\n') == std::string::npos; start += more) {
        more = file.read(1 << 20);
        if (more.empty()) break;
    }
    try {
        std::optional<Event> event = decodeEvent(std::string_view(start).substr(0, start.find('\n')));
        if (!event || !std::holds_alternative<Started>(*event))
            throw std::runtime_error("it does not start with a run");
        return std::get<Started>(std::move(*event));
    } catch (const std::runtime_error& error) {
        throw FileError("Cannot open " + path.string() + ", line 1: " + error.what());
    }
}

void JournalReader::leaveOut(const std::string& cause, const EventSink& sink) const {
    if (!started_)
        throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lineNumber_) + ": " + cause);
    sink(UnreadLines{1, static_cast<std::int64_t>(lineNumber_), std::numeric_limits<std::int64_t>::max(), cause});
}

void JournalReader::noteWriter(bool locked, bool heartbeat, const Values& machine) {
    locked_ = locked;
    if (!heartbeat || machine.has("host")) beatsElsewhere_ = heartbeat && machine.textOr("host") != hostName();
}

void JournalReader::take(Event event, const EventSink& sink) {
    const auto* started = std::get_if<Started>(&event);
    const auto* resumed = std::get_if<Resumed>(&event);
    if (finished_ && resumed == nullptr) {
        // A resumption that could not begin leaves its log and its end, which change nothing of the run.
        const bool isOfAttempt = std::holds_alternative<Finished>(event) || std::holds_alternative<Message>(event);
        if (!isOfAttempt) leaveOut("it follows the end of the run", sink);
        return;
    }
    if ((started != nullptr) == started_) {
        throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lineNumber_) + ": " +
                        (started_ ? "it starts a second run" : "it does not start with a run"));
    }
    if (started != nullptr) noteWriter(started->locked, started->heartbeat, started->machine);
    if (resumed != nullptr) noteWriter(resumed->locked, resumed->heartbeat, resumed->machine);
    started_ = true;
    finished_ = std::holds_alternative<Finished>(event);
    sink(std::move(event));
}

// NOLINTNEXTLINE(misc-no-recursion): the parts of a line have no zeros
void JournalReader::takeLine(std::string_view line, const EventSink& sink) {
    // After a crash, zeros stand for what had not reached the disk. A whole event may lie on either side of them.
    if (const std::size_t zero = line.find('\0'); zero != std::string_view::npos && started_) {
        const std::string_view after = line.substr(line.rfind('\0') + 1);
        if (isWholeEvent(line.substr(0, zero))) takeLine(line.substr(0, zero), sink);
        leaveOut("it has zero bytes, as a crash of the machine leaves them", sink);
        if (isWholeEvent(after)) takeLine(after, sink);
        return;
    }
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    std::optional<Event> event;
    try {
        event = decodeEvent(line);
    } catch (const std::runtime_error& error) {
        // The parser counts the lines of its own text, which is only this one.
        leaveOut(text::replaced(text::replaced(error.what(), "line 1, ", ""), "line 1: ", ""), sink);
    }
    if (event) take(std::move(*event), sink);
}

void JournalReader::read(const EventSink& sink) {
    // Opened anew each time, which is when a network file system looks for changes.
    const File file(path_, O_RDONLY);
    // Asked before reading, so that a run that ends meanwhile is not taken for dead.
    const bool held = isLocked(file);
    file.seek(position_);
    std::string bytes;
    for (std::string more; !(more = file.read(1 << 20)).empty();) {
        bytes += more;
        if (bytes.size() > kMaxLineBytes)
            throw FileError("Cannot open " + path_.string() + ", line " + std::to_string(lineNumber_) +
                            ": it is longer than 256 MB, which is the limit");
        if (more.find('\n') == std::string::npos) continue;
        std::size_t start = 0;
        for (std::size_t end = 0; (end = bytes.find('\n', start)) != std::string::npos; start = end + 1) {
            takeLine(std::string_view(bytes).substr(start, end - start), sink);
            ++lineNumber_;
        }
        position_ += start;
        bytes.erase(0, start);
    }
    alive_ = held || ((!locked_ || beatsElsewhere_) && wasWrittenLately(path_));
    if (isWholeEvent(bytes) || (!alive_ && bytes.find('\0') != std::string::npos)) {
        takeLine(bytes, sink);
        position_ += bytes.size();
    }
}

std::optional<Finished> JournalReader::interruption() const {
    if (finished_ || alive_) return std::nullopt;
    return Finished{Status::Interrupted, locked_ && !beatsElsewhere_ ? "its process ended before the run did"
                                                                     : "nothing has been written for a minute"};
}

std::optional<Run> JournalReader::replay() {
    Run run;
    try {
        read([&](Event event) { run.apply(std::move(event)); });
    } catch (const std::bad_alloc&) {
        run = {};
        throw FileError("Cannot open " + path_.string() + ": there is not enough memory for it");
    }
    if (!started_ && !alive_) throw FileError("Cannot open " + path_.string() + ": it does not start with a run");
    if (!started_) return std::nullopt;
    if (auto death = interruption()) run.apply(std::move(*death));
    if (run.status == Status::Running) run.summarize();
    return run;
}

}  // namespace gfnprof
