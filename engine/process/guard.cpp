// gfnprof-guard runs one program, and sees that neither it nor any process that it starts outlives gfnprof. A process
// cannot do that for itself, since it may be killed.

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include "process/guard_protocol.h"

namespace gfnprof::process {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Between SIGTERM and SIGKILL.
constexpr std::chrono::milliseconds kGrace(800);
/// A cluster signals all processes of a job at once. gfnprof then needs the time to take each child's checkpoint.
constexpr std::chrono::seconds kGraceAfterSignal(30);

void report(int value) {
    ::send(kLifelineDescriptor, &value, sizeof value, MSG_NOSIGNAL);
}

pid_t start(char** command) {
    const pid_t child = ::fork();
    if (child < 0) report(-errno);
    if (child != 0) return child;
    sigset_t none{};
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::execvp(command[0], command);
    report(-errno);
    ::_exit(127);
}

/// The child's wait status, unless it is still there after it was told to end.
std::optional<int> watch(pid_t child, int signals) {
    std::array<pollfd, 2> sources{{{signals, POLLIN, 0}, {kLifelineDescriptor, POLLIN, 0}}};
    std::optional<Clock::time_point> deadline;
    bool isAbandoned = false;
    const auto endWithin = [&](Clock::duration grace) {
        if (!deadline) ::kill(child, SIGTERM);
        deadline = std::min(deadline.value_or(Clock::time_point::max()), Clock::now() + grace);
    };
    while (!deadline || Clock::now() < *deadline) {
        ::poll(sources.data(), isAbandoned ? 1 : 2, deadline ? 20 : -1);
        signalfd_siginfo signal{};
        const bool signalled = ::read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD;
        for (int status = 0, ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child) return status;
        }
        if (signalled) endWithin(kGraceAfterSignal);
        if (!isAbandoned && sources[1].revents != 0) {
            isAbandoned = true;
            endWithin(kGrace);
            ::kill(child, SIGCONT);  // It may be frozen between its turns.
        }
    }
    return std::nullopt;
}

void killChildren() {
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc", ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
        std::string line;
        std::getline(std::ifstream(entry->path() / "stat"), line, '\0');
        // "pid (name) state parent ...", where the name can hold anything.
        pid_t pid = 0;
        pid_t parent = 0;
        char state = 0;
        std::istringstream(line) >> pid;
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
        if (pid > 0 && parent == ::getpid()) ::kill(pid, SIGKILL);
    }
}

/// Orphans come to this process, even those that have left its session, so killing children ends the whole tree.
void endAllDescendants() {
    for (pid_t ended = 0; (ended = ::waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (ended > 0) continue;
        killChildren();
        ::usleep(2000);
    }
}

/// Empty if it cannot be made.
std::string makePrivateTemp() {
    std::error_code ignored;
    std::string folder = (fs::temp_directory_path(ignored) / "gfnprof-XXXXXX").string();
    if (::mkdtemp(folder.data()) == nullptr) return {};
    ::setenv("TMPDIR", folder.c_str(), 1);
    return folder;
}

int guard(bool privateTemp, char** command) {
    sigset_t handled{};
    ::sigemptyset(&handled);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&handled, signal);
    ::sigprocmask(SIG_BLOCK, &handled, nullptr);
    const int signals = ::signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Freezing the child must not wake this process.
    struct sigaction onlyEndings{};
    onlyEndings.sa_flags = SA_NOCLDSTOP;
    ::sigaction(SIGCHLD, &onlyEndings, nullptr);

    const std::string temporary = privateTemp ? makePrivateTemp() : "";
    if (privateTemp && temporary.empty()) {
        report(-errno);
        return 1;
    }
    if (const pid_t child = start(command); child > 0) report(watch(child, signals).value_or(SIGKILL));
    endAllDescendants();
    std::error_code ignored;
    if (privateTemp) fs::remove_all(temporary, ignored);
    return 0;
}

}  // namespace
}  // namespace gfnprof::process

int main(int argc, char** argv) try {
    using namespace gfnprof::process;
    if (argc < 3 || ::fcntl(kLifelineDescriptor, F_SETFD, FD_CLOEXEC) != 0) return 2;
    return guard(std::string(argv[1]) == kPrivateTemp, argv + 2);
} catch (const std::exception&) {
    return 1;
}
