#pragma once

#include <streambuf>

namespace gfnprof::app {

/// While this lives, a standard stream that is closed, full or no longer read does not end the process, so that the
/// work and its files are finished. `statusAfter` then tells of what was lost.
class StandardStreams : private std::streambuf {
public:
    StandardStreams();
    ~StandardStreams() override;
    StandardStreams(const StandardStreams&) = delete;
    StandardStreams& operator=(const StandardStreams&) = delete;

    /// Gives the exit status of a command that returned `status`, and says why if standard output has failed.
    int statusAfter(int status) const;

private:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override;
    int_type overflow(int_type letter) override;

    std::streambuf* original_;
    int error_ = 0;
};

}  // namespace gfnprof::app
