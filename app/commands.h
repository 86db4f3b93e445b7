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
Command addDoctorCommand(CLI::App& program);

// These are not in the help.
/// Is the child of `run --isolate`.
Command addServeCaseCommand(CLI::App& program);
/// Is the child of `--device auto`. It prints the device's problem and fails, if there is one.
Command addTryDeviceCommand(CLI::App& program);
/// Is the child of `doctor` that lists the devices and the instruction sets.
Command addDescribeNativeCommand(CLI::App& program);
/// Is a task of `run --slurm`.
Command addRunTaskCommand(CLI::App& program);

}  // namespace gfnprof::app
