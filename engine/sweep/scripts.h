#pragma once

// What is settled about a sweep's scripts before any of them runs.

#include <string>
#include <vector>

#include "config/request.h"

namespace gfnprof {

/// Gives each script's case its folder as an absolute path, and its revision as a commit, so that neither can change
/// during the sweep. Throws config::UsageError if the folder, the file or the revision does not exist.
void settleScripts(std::vector<config::Case>& cases);

/// Gives the distinct commands that the cases would run, as the user is shown them before agreeing.
std::vector<std::string> scriptCommands(const std::vector<config::Case>& cases);

/// Gives the flags that name a request's script and its folder.
std::string scriptFlags(const config::Request& request);

}  // namespace gfnprof
