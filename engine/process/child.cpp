#include "process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "process/guard_protocol.h"
#include "process/tree.h"

namespace gfnprof::process {
namespace {

constexpr std::size_t kOutputKept = 8192;
constexpr std::size_t kMaxLine = 64'000'000;
constexpr int kPipeBytes = 1 << 20;
/// How often a stop is looked for, and the child's output is read. Waking for each line that it prints would disturb
/// its timings wherever the two share a core.
constexpr int kTickMs = 20;

[[noreturn]] void failToStart(const std::string& program, int error) {
    throw std::runtime_error("Cannot start " + program + ": " + std::generic_category().message(error));
}

/// Its number is above those that the child is given, so that putting one in place cannot overwrite another.
class Descriptor {
public:
    explicit Descriptor(int opened) : number_(opened < 0 ? -1 : ::fcntl(opened, F_DUPFD_CLOEXEC, 10)) {
        if (number_ < 0) failToStart("a child process", errno);
        ::close(opened);
    }
    ~Descriptor() { close(); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int number() const { return number_; }
    void close() {
        if (number_ >= 0) ::close(std::exchange(number_, -1));
    }

private:
    int number_;
};

struct Channel {
    Descriptor ours;
    Descriptor theirs;
};

Channel makePipe() {
    std::array ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
        ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
        ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Channel makeSocket() {
    std::array ends{-1, -1};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Appends what has arrived, up to a pipe's worth. Says whether there may be more.
bool readSome(const Descriptor& from, std::string& to) {
    std::array<char, 65536> buffer;
    for (ssize_t total = 0, count = 0; total < kPipeBytes; total += count) {
        count = ::read(from.number(), buffer.data(), buffer.size());
        if (count <= 0) return total >= std::ssize(buffer);
        to.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return true;
}

/// Passes on the whole lines of `text`, and leaves the rest there.
template <typename Take>
void takeLines(std::string& text, const Take& take) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1)
        take(std::string_view(text).substr(start, end - start));
    text.erase(0, start);
}

/// glibc names them only from version 2.32.
std::string signalName(int number) {
    static const std::map<int, std::string> names{
        {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"},
        {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}, {SIGUSR1, "SIGUSR1"},
        {SIGSEGV, "SIGSEGV"}, {SIGUSR2, "SIGUSR2"}, {SIGPIPE, "SIGPIPE"}, {SIGALRM, "SIGALRM"}, {SIGTERM, "SIGTERM"},
        {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}, {SIGSYS, "SIGSYS"}};
    const auto found = names.find(number);
    return found != names.end() ? found->second : "signal " + std::to_string(number);
}

class GuardedChild : public Child {
public:
    explicit GuardedChild(Command command) : command_(std::move(command)) { spawn(); }
    ~GuardedChild() override {
        input_.ours.close();
        requestEnd();
        while (readStatus()) {
        }
        ::kill(-guard_, SIGKILL);  // In case it was the guard that was killed.
        while (::waitpid(guard_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
    GuardedChild(const GuardedChild&) = delete;
    GuardedChild& operator=(const GuardedChild&) = delete;

    void send(std::string_view text) override {
        unsent_ += text;
        sendWhatFits();
    }
    void closeInput() override { inputIsComplete_ = true; }

    std::optional<std::string> readLine(const std::function<bool()>& shouldEnd) override {
        const auto start = std::chrono::steady_clock::now();
        while (lines_.empty() && (!hasEnded_ || hasMoreToRead_)) {
            exchange();
            const std::chrono::duration<double> silence = std::chrono::steady_clock::now() - start;
            outcome_.timedOut |=
                lines_.empty() && !hasEnded_ && !isEnding_ && silence.count() > command_.silenceSeconds;
            if (shouldEnd() || outcome_.timedOut) requestEnd();
            if (outcome_.timedOut) lines_.clear();
        }
        if (lines_.empty()) return std::nullopt;
        std::string line = std::move(lines_.front());
        lines_.pop_front();
        return line;
    }

    void watchOutput(std::function<void(std::string_view line)> watcher) override {
        command_.onOutput = [first = std::move(command_.onOutput), second = std::move(watcher)](std::string_view line) {
            if (first) first(line);
            second(line);
        };
    }

    // The guard itself stays awake, so that it can end a frozen child if gfnprof is killed.
    void freeze() override {
        forEachDescendant(guard_, [this](pid_t process) {
            if (::kill(process, SIGSTOP) == 0) frozen_.push_back(process);
        });
    }
    void thaw() override {
        for (const pid_t process : std::exchange(frozen_, {})) ::kill(process, SIGCONT);
    }
    void keepToCore(int core) override {
        cpu_set_t cores{};
        CPU_SET(core, &cores);
        forEachDescendant(guard_, [&](pid_t process) { ::sched_setaffinity(process, sizeof cores, &cores); });
    }

    Outcome finish() override {
        closeInput();
        while (readLine([] { return true; })) {
        }
        if (status_ && *status_ < 0) failToStart(command_.arguments.front(), -*status_);
        describeEnding(status_.value_or(SIGKILL));
        return outcome_;
    }

private:
    void spawn() {
        std::vector<std::string> words{programFolder() / "gfnprof-guard",
                                       command_.privateTemp ? kPrivateTemp : kSharedTemp};
        words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
        std::vector<char*> pointers(words.size() + 1);
        for (std::size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();

        posix_spawn_file_actions_t actions{};
        ::posix_spawn_file_actions_init(&actions);
        for (const auto& [from, to] : {std::pair{input_.theirs.number(), STDIN_FILENO},
                                       {output_.theirs.number(), STDOUT_FILENO},
                                       {output_.theirs.number(), STDERR_FILENO},
                                       {events_.theirs.number(), kEventsDescriptor},
                                       {lifeline_.theirs.number(), kLifelineDescriptor}}) {
            ::posix_spawn_file_actions_adddup2(&actions, from, to);
        }
        // In a session of its own, Ctrl+C reaches the child only as a request to stop.
        posix_spawnattr_t attributes{};
        ::posix_spawnattr_init(&attributes);
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        const int error = ::posix_spawn(&guard_, pointers[0], &actions, &attributes, pointers.data(), environ);
        ::posix_spawnattr_destroy(&attributes);
        ::posix_spawn_file_actions_destroy(&actions);
        if (error != 0) failToStart(words[0], error);
        for (Channel* channel : {&input_, &output_, &events_, &lifeline_}) channel->theirs.close();
    }

    void requestEnd() {
        if (!std::exchange(isEnding_, true)) ::shutdown(lifeline_.ours.number(), SHUT_WR);
    }

    void sendWhatFits() {
        const ssize_t sent = ::send(input_.ours.number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        unsent_.erase(0, static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }

    /// Sends what the child has room for, waits for its events for up to a tick, and reads what there is.
    void exchange() {
        sendWhatFits();
        if (inputIsComplete_ && unsent_.empty()) input_.ours.close();

        std::array<pollfd, 3> sources{{{lifeline_.ours.number(), POLLIN, 0},
                                       {events_.ours.number(), POLLIN, 0},
                                       {unsent_.empty() ? -1 : input_.ours.number(), POLLOUT, 0}}};
        ::poll(sources.data(), sources.size(), hasMoreToRead_ ? 0 : kTickMs);
        hasEnded_ = sources[0].revents != 0 && !readStatus();
        if (hasEnded_) ::kill(-guard_, SIGKILL);
        // In this order, what the child printed before an event is passed on before that event.
        const bool hasMoreEvents = readEvents();
        hasMoreToRead_ = readOutput() || hasMoreEvents;
    }

    /// Waits for the guard to say how the child ended. False once the guard is gone, which is after all that it guards.
    bool readStatus() {
        int status = 0;
        const ssize_t count = ::read(lifeline_.ours.number(), &status, sizeof status);
        if (count > 0) status_ = status_.value_or(status);
        return count > 0 || (count < 0 && errno == EINTR);
    }

    bool readOutput() {
        std::string fresh;
        const bool more = readSome(output_.ours, fresh);
        if (command_.onBytes && !fresh.empty()) command_.onBytes(fresh);
        outcome_.output += fresh;
        if (outcome_.output.size() > kOutputKept) outcome_.output.erase(0, outcome_.output.size() - kOutputKept);
        if (command_.onOutput) takeLines(outputLine_ += fresh, command_.onOutput);
        if (outputLine_.size() > kOutputKept) outputLine_.clear();
        return more;
    }

    bool readEvents() {
        const bool more = readSome(events_.ours, outcome_.leftover);
        takeLines(outcome_.leftover, [&](std::string_view line) { lines_.emplace_back(line); });
        if (outcome_.leftover.size() > kMaxLine) {
            outcome_.leftover.resize(kOutputKept);
            requestEnd();
        }
        return more;
    }

    void describeEnding(int status) {
        outcome_.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
        if (WIFEXITED(status)) {
            outcome_.ending = "exited with status " + std::to_string(WEXITSTATUS(status));
        } else {
            outcome_.ending = "was killed by " + signalName(WTERMSIG(status));
        }
    }

    Command command_;
    Channel input_ = makeSocket();
    Channel output_ = makePipe();
    Channel events_ = makePipe();
    Channel lifeline_ = makeSocket();
    pid_t guard_ = 0;
    std::vector<pid_t> frozen_;
    std::optional<int> status_;
    bool inputIsComplete_ = false;
    bool isEnding_ = false;
    bool hasEnded_ = false;
    bool hasMoreToRead_ = false;
    std::string unsent_;
    std::deque<std::string> lines_;
    std::string outputLine_;
    Outcome outcome_;
};

}  // namespace

std::filesystem::path programFolder() {
    static const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    return folder;
}

std::string Outcome::lastLine() const {
    const std::string trimmed = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
    return trimmed.substr(trimmed.find_last_of("\r\n") + 1, 300);
}

std::unique_ptr<Child> Child::start(Command command) {
    return std::make_unique<GuardedChild>(std::move(command));
}

Outcome run(Command command, const std::atomic<bool>& stop, std::string_view input,
            const std::function<void(std::string_view line)>& onEvent) {
    GuardedChild child(std::move(command));
    child.send(input);
    child.closeInput();
    while (const auto line = child.readLine([&] { return stop.load(); })) {
        if (onEvent) onEvent(*line);
    }
    return child.finish();
}

}  // namespace gfnprof::process
