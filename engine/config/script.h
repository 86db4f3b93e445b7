#pragma once

// The options of a user's script: its words, its parameters and its revision.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/request.h"

namespace gfnprof::config {

/// Throws UsageError unless the word suits this option of a script.
void requireScriptWord(std::string_view key, const std::string& word);

/// Gives a case for each value of each `NAME=A,B` that the script's words hold, with the revision `against` before
/// each. Throws UsageError.
std::vector<Case> expandScripts(std::vector<Case> cases, const std::vector<Value>& params,
                                const std::vector<Value>& against);

/// Gives NAME if this key of a script's options holds the value of `{NAME}`.
std::optional<std::string> parameterName(std::string_view key);

/// Gives the file, or `-m` and the module, and then the arguments, with the parameters' values in place.
std::vector<std::string> scriptWords(const Values& config);
/// Parts a value of `--script` into the file, or `-m` and the module, and the arguments with the quotes that they need.
std::pair<std::string, std::string> splitScript(const std::string& line);
/// Gives the arguments as they were typed.
std::string scriptArguments(const Values& config);

}  // namespace gfnprof::config
