#include "base/stderr_filter.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace gfnprof {
namespace {

/// A stderr that nobody reads is no failure.
void writeWhatIsTaken(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return;
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

}  // namespace

StderrFilter::StderrFilter(std::function<std::string(const std::string&)> filter)
    : filter_(std::move(filter)),
      original_(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)),
      end_(::eventfd(0, EFD_CLOEXEC)) {
    std::array ends{-1, -1};
    if (original_ < 0 || end_ < 0 || ::pipe2(ends.data(), O_CLOEXEC) != 0) return;
    thread_ = std::thread(&StderrFilter::passOnUntilEnd, this, ends[0]);
    ::dup2(ends[1], STDERR_FILENO);
    ::close(ends[1]);
}

StderrFilter::~StderrFilter() {
    if (thread_.joinable()) {
        ::dup2(original_, STDERR_FILENO);
        // The pipe itself would not end while a process that was started meanwhile holds it.
        ::eventfd_write(end_, 1);
        thread_.join();
    }
    ::close(original_);
    ::close(end_);
}

void StderrFilter::passOnUntilEnd(int source) const {
    std::string pending;
    std::array<char, 4096> buffer{};
    for (;;) {
        std::array<pollfd, 2> waited{{{source, POLLIN, 0}, {end_, POLLIN, 0}}};
        if (::poll(waited.data(), waited.size(), -1) < 0 && errno == EINTR) continue;
        const ssize_t count = waited[0].revents != 0 ? ::read(source, buffer.data(), buffer.size()) : 0;
        if (count <= 0) break;
        pending.append(buffer.data(), static_cast<std::size_t>(count));
        for (std::size_t end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
            writeWhatIsTaken(original_, filter_(pending.substr(0, end + 1)));
            pending.erase(0, end + 1);
        }
    }
    writeWhatIsTaken(original_, pending);
    ::close(source);
}

}  // namespace gfnprof
