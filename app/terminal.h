#pragma once

// What the commands share of the terminal.

#include <atomic>
#include <span>
#include <string>

#include "base/log.h"
#include "record/result_file.h"
#include "report/table_formats.h"

namespace gfnprof::app {

/// From now on SIGINT, SIGTERM and SIGHUP set the returned flag. A second Ctrl+C ends the process at once.
const std::atomic<bool>& catchInterrupts();

/// Shows the log on stderr from this level on, while it lives.
class TerminalLog {
public:
    explicit TerminalLog(const std::string& level);

private:
    log::Listener listener_;
};

/// The exit status of a command that made these runs.
int statusOf(const std::vector<Run>& runs, bool interrupted);

using report::printable;

/// The extension of a flag's file, in lower case, or nothing if none is named. Throws UsageError for another one.
std::string requireExtension(const std::string& flag, const std::string& file, const std::vector<std::string>& allowed);

bool isFigureExtension(std::string_view extension);

/// To a file, or with "-" to stdout.
void writeOutput(const std::string& file, std::string_view bytes);

/// A table with a row per run, followed by the reasons of those that did not complete.
std::string summaryTable(std::span<const Run* const> runs);

/// Prints the table and writes `jsonFile`, if one is named. With "-" the JSON is all that goes to stdout.
void showRuns(std::span<const Run* const> runs, const std::string& jsonFile, Detail detail);

/// Throws config::UsageError if writing an output would destroy one of the inputs.
void requireNotAnInput(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace gfnprof::app
