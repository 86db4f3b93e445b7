#pragma once

#include <functional>
#include <string>
#include <thread>

namespace gfnprof {

/// While it lives, each line that any thread of the process writes to stderr goes through a function, and what that
/// returns is written in its place. If that cannot be arranged, stderr stays as it is.
class StderrFilter {
public:
    /// The function gets the line with its line feed, on a thread of the filter's.
    explicit StderrFilter(std::function<std::string(const std::string&)> filter);
    ~StderrFilter();
    StderrFilter(const StderrFilter&) = delete;
    StderrFilter& operator=(const StderrFilter&) = delete;

private:
    void passOnUntilEnd(int source) const;

    std::function<std::string(const std::string&)> filter_;
    int original_ = -1;
    int end_ = -1;  ///< Is written to once stderr is the original again.
    std::thread thread_;
};

}  // namespace gfnprof
