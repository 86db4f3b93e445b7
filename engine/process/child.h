#pragma once

// Runs another program under gfnprof-guard. No shell is involved.

#include <atomic>
#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace gfnprof::process {

/// Where this program's executable is.
std::filesystem::path programFolder();

struct Command {
    std::vector<std::string> arguments;  ///< The first is the program, looked up in PATH if it has no slash.
    std::string input;
    bool privateTemp = false;
    /// The child is ended if it writes no event for so long.
    double silenceSeconds = std::numeric_limits<double>::infinity();
    /// Gets each line that the child writes to its events' descriptor. Returning false, or throwing, ends the child.
    std::function<bool(std::string_view line)> onEvent;
    /// Gets each line of stdout and stderr.
    std::function<void(std::string_view line)> onOutput;
};

struct Outcome {
    bool succeeded = false;
    bool timedOut = false;
    std::string ending;    ///< "exited with status 3", "was killed by SIGKILL"
    std::string output;    ///< The end of stdout and stderr.
    std::string leftover;  ///< An event without its line feed.

    /// The last line of `output` that is not blank.
    std::string lastLine() const;
};

/// Returns once the child and all of its descendants have ended, which is within about a second of `stop` being set.
/// Throws std::runtime_error if it cannot be started.
Outcome run(const Command& command, const std::atomic<bool>& stop);

}  // namespace gfnprof::process
