#pragma once

// What the commands share of the terminal.

#include <atomic>
#include <span>
#include <string>

#include "record/result_file.h"

namespace gfnprof::app {

/// From now on SIGINT, SIGTERM and SIGHUP set the returned flag. A second Ctrl+C ends the process at once.
const std::atomic<bool>& catchInterrupts();

/// Text from files and the environment must not drive the terminal.
std::string printable(std::string text);

/// A table with a row per run, followed by the reasons of those that did not complete.
std::string summaryTable(std::span<const Run* const> runs);

/// Prints the table and writes `jsonFile`, if one is named. With "-" the JSON is all that goes to stdout.
void report(std::span<const Run* const> runs, const std::string& jsonFile, Detail detail);

}  // namespace gfnprof::app
