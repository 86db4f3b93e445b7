#pragma once

// Runs another program under gfnprof-guard. No shell is involved.

#include <atomic>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gfnprof::process {

/// Where this program's executable is.
std::filesystem::path programFolder();

struct Command {
    std::vector<std::string> arguments;  ///< The first is the program, looked up in PATH if it has no slash.
    bool privateTemp = false;
    /// The child is ended if it is waited for so long without writing an event.
    double silenceSeconds = std::numeric_limits<double>::infinity();
    /// Gets each line of stdout and stderr.
    std::function<void(std::string_view line)> onOutput;
    /// Gets the same as it comes, with the lines that a progress bar never ends.
    std::function<void(std::string_view bytes)> onBytes;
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

/// A running program, which is told things on its stdin and answers on its events' descriptor.
class Child {
public:
    virtual ~Child() = default;
    /// Throws std::runtime_error if the guard cannot be started.
    static std::unique_ptr<Child> start(Command command);

    virtual void send(std::string_view text) = 0;
    /// The child's stdin ends once it has all that was sent.
    virtual void closeInput() = 0;
    /// Returns the next line of events as soon as it is whole, or nothing if the child has ended. Meanwhile it asks
    /// `shouldEnd` many times a second, and if that says so, the child has about a second left.
    virtual std::optional<std::string> readLine(const std::function<bool()>& shouldEnd) = 0;
    /// From now on, `watcher` also gets each line of stdout and stderr.
    virtual void watchOutput(std::function<void(std::string_view line)> watcher) = 0;
    /// Stops the child and all its descendants where they are. They go on with `thaw`, or when they are ended.
    virtual void freeze() = 0;
    virtual void thaw() = 0;
    /// Keeps the main threads of the child and of its descendants to one core.
    virtual void keepToCore(int core) = 0;
    /// Ends the child and its descendants, as the destructor does. Throws std::runtime_error if it never started.
    virtual Outcome finish() = 0;
};

/// Runs a program on `input` until it ends, or until about a second after `stop` is set. Throws as a `Child` does.
Outcome run(Command command, const std::atomic<bool>& stop, std::string_view input = {},
            const std::function<void(std::string_view line)>& onEvent = {});

}  // namespace gfnprof::process
