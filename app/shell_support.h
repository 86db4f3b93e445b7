#pragma once

// What a package installs beside the program, made from the same flags as the help.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "library/library.h"

namespace gfnprof::app {

/// Those of a command, each with its two dashes.
std::vector<std::string> longFlags(const CLI::App& command);

/// In roff.
std::string manPage(const CLI::App& program);

/// For the last of the words after the program's name. With none, the shell offers files.
std::vector<std::string> completions(const CLI::App& program, const std::vector<std::string>& words);

}  // namespace gfnprof::app
