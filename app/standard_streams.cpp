#include "app/standard_streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <iostream>
#include <system_error>

#include "app/commands.h"

namespace gfnprof::app {

StandardStreams::StandardStreams() : original_(std::cout.rdbuf(this)) {
    // A closed one would give its number to the next file that is opened, such as a journal.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
    }
    // Unlike SIG_IGN, a handler is not passed on to the programs that this one starts.
    std::signal(SIGPIPE, [](int /*signal*/) {});
}

StandardStreams::~StandardStreams() {
    std::cout.rdbuf(original_);
}

int StandardStreams::statusAfter(int status) const {
    if (error_ == 0) return status;
    // A reader such as `head` has had enough, which is no news to its user. The status is that of a death by SIGPIPE.
    if (error_ == EPIPE) return status == kDone ? 128 + SIGPIPE : status;
    std::cerr << "gfnprof: Cannot write standard output: " << std::generic_category().message(error_) << '\n';
    return status == kDone ? kFailed : status;
}

std::streamsize StandardStreams::xsputn(const char* bytes, std::streamsize count) {
    for (std::string_view rest(bytes, static_cast<std::size_t>(count)); error_ == 0 && !rest.empty();) {
        if (const ssize_t written = ::write(STDOUT_FILENO, rest.data(), rest.size()); written >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd output{STDOUT_FILENO, POLLOUT, 0};
            ::poll(&output, 1, -1);
        } else if (errno != EINTR) {
            error_ = errno;
        }
    }
    return count;
}

StandardStreams::int_type StandardStreams::overflow(int_type letter) {
    const char byte = traits_type::to_char_type(letter);
    if (letter != traits_type::eof()) xsputn(&byte, 1);
    return traits_type::not_eof(letter);
}

}  // namespace gfnprof::app
