#pragma once

// What the user asked for, and its expansion into cases.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/option.h"
#include "config/presets.h"

namespace gfnprof::config {

inline constexpr std::size_t kMaxCases = 100000;

/// Throws UsageError if a sweep would have more cases than that.
void requireFewEnough(std::size_t cases);

/// One run to be made.
struct Case {
    Values config;    ///< Every option that defines the result, and no option that has no effect on it.
    Values settings;  ///< How it is observed, and which repeat it is.
    std::string id;   ///< Of its run, if that is named. Otherwise the sweep makes one up.

    // The sweep sets the rest.
    std::filesystem::path folder;  ///< Where the run's files go.
    std::string group;             ///< Is equal for the runs that take turns with each other, and empty for one alone.
    std::size_t place = 0;         ///< Counts the runs of that group from 0.
    /// Gives what is left of `--max-seconds`, for a case whose iterations can take any time. It may be empty.
    std::function<double()> secondsLeft;
    std::size_t laterCases = 0;  ///< Those of its group that are profiled after it, in the same time.
};

class Request {
public:
    Request() = default;
    /// Throws UsageError, as `set` does.
    explicit Request(const Words& words);

    void set(std::string_view key, std::vector<std::string> words);
    bool has(std::string_view key) const { return given_.contains(key); }
    void unset(std::string_view key) { given_.erase(std::string(key)); }
    /// Whether it asks for the user's script, in place of gfnprof's own workloads.
    bool isForScript() const;
    /// What was set, as it would be typed.
    Words words() const;

    /// The values given, else the preset's, else the backend's default, else the option's. Empty if unset. `partial`
    /// has the earlier options of one case, on which the preset's values and the default may depend.
    std::vector<Value> valuesOf(const Option& option, const Values& partial = {}) const;
    /// The switch must have one value.
    bool operator[](SwitchKey key) const;
    /// The least level of the log that is to be shown.
    std::string logLevel(const std::string& usual) const;

    /// The product of all listed values. Compile modes vary fastest and repeats slowest, so that cases to be compared
    /// run close together and repeats are interleaved. With `--repeats auto` these are the first repeat. Throws
    /// UsageError.
    std::vector<Case> cases() const;
    /// Flags that were given but apply to none of `cases`.
    std::vector<std::string> unusedFlags(const std::vector<Case>& cases) const;
    /// The equivalent `gfnprof run` line.
    std::string commandLine() const;

private:
    /// Is empty if their number is left to the sweep.
    std::optional<std::int64_t> repeats() const;
    void requireScriptAlone() const;
    std::vector<Case> multiply(std::vector<Case> cases, const Option& option) const;
    std::vector<Case> product(const std::function<bool(const Option&)>& includes) const;

    std::map<std::string, std::vector<Value>, std::less<>> given_;
};

}  // namespace gfnprof::config
