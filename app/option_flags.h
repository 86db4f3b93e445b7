#pragma once

#include <CLI/CLI.hpp>

#include "config/request.h"

namespace gfnprof::app {

/// The flag of a declared option. What it is given goes to `words`, under the option's key.
void addFlag(CLI::App& command, const config::Option& option, config::Words& words);
/// Sets the options that were given. Throws config::UsageError.
void applyFlags(const config::Words& words, config::Request& request);

}  // namespace gfnprof::app
