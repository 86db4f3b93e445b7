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

/// One run to be made.
struct Case {
    Values config;    ///< Every option that defines the result, and no option that has no effect on it.
    Values settings;  ///< How it is observed, and which repeat it is.
    std::string id;   ///< Of its run, if that is named. Otherwise the sweep makes one up.

    std::filesystem::path folder;  ///< The sweep sets this to where the run's files go.
};

class Request {
public:
    Request() = default;
    /// Throws UsageError, as `set` does.
    explicit Request(const Words& words);

    void set(std::string_view key, const std::vector<std::string>& words);
    bool has(std::string_view key) const { return given_.contains(key); }
    /// What was set, as it would be typed.
    Words words() const;

    /// The values given, else the preset's (for `env`, if one is named), else the default. Empty if unset.
    std::vector<Value> valuesOf(const Option& option, std::string_view env = {}) const;
    /// The switch must have one value.
    bool operator[](SwitchKey key) const;
    /// The least level of the log that is to be shown.
    std::string logLevel(const std::string& usual) const;

    /// The product of all listed values. Compile modes vary fastest and repeats slowest, so that cases to be compared
    /// run close together and repeats are interleaved. Throws UsageError.
    std::vector<Case> cases() const;
    /// Flags that were given but apply to none of `cases`.
    std::vector<std::string> unusedFlags(const std::vector<Case>& cases) const;
    /// The equivalent `gfnprof run` line.
    std::string commandLine() const;

private:
    std::vector<Case> multiply(std::vector<Case> cases, const Option& option) const;
    std::vector<Case> product(const std::function<bool(const Option&)>& includes) const;

    std::map<std::string, std::vector<Value>, std::less<>> given_;
};

}  // namespace gfnprof::config
