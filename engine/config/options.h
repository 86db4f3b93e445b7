#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

/// The word of `--repeats` that leaves their number to the sweep.
inline constexpr std::string_view kAutomatic = "auto";
inline constexpr std::int64_t kMaxRepeats = 10000;

/// Whether a case or a run with these settings belongs to `--repeats auto`.
inline bool repeatsAutomatically(const Values& settings) {
    return settings.textOr(opt::repeats) == kAutomatic;
}

/// Every option of a run. An option's conditions name only options that come before it.
const std::vector<Option>& options();
const Option* findOption(std::string_view key);
/// Throws UsageError if unknown.
const Option& option(std::string_view key);

/// The keys of `values`: known options in the order of their declaration, then the rest.
std::vector<std::string> orderedKeys(const Values& values);
/// A value as the window names it, such as "HyperGrid" or "CPU".
std::string display(std::string_view key, const Value& value);
std::string title(Group group);

}  // namespace gfnprof::config
