#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "library/library.h"

namespace gfnprof::app {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadUsage = 2;
inline constexpr int kInterrupted = 130;

/// A subcommand, and what to do once its flags have been parsed. That returns the exit status.
struct Command {
    CLI::App* flags;
    std::function<int(const Library&)> run;
};

Command addRunCommand(CLI::App& program);
Command addListCommand(CLI::App& program);
Command addEditCommand(CLI::App& program);
Command addDeleteCommand(CLI::App& program);
Command addImportCommand(CLI::App& program);
Command addCompareCommand(CLI::App& program);
Command addExportCommand(CLI::App& program);
Command addTraceCommand(CLI::App& program);
Command addSendCommand(CLI::App& program);
Command addSetUpPythonCommand(CLI::App& program);
/// The child of `run --isolate`. It is not in the help.
Command addServeCaseCommand(CLI::App& program);
/// A task of `run --slurm`. Nor is this.
Command addRunTaskCommand(CLI::App& program);

}  // namespace gfnprof::app
