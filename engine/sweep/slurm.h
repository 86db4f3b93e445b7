#pragma once

// A sweep as a Slurm job array.

#include <atomic>
#include <string>
#include <vector>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof::slurm {

/// For each index of the array, this has the cases that its task runs in order.
using Tasks = std::vector<std::vector<config::Case>>;

/// Cases that agree in the options of `keys` share a task, and so a node, in their order. Beyond `most` tasks, several
/// such groups do.
Tasks divide(const std::vector<config::Case>& cases, const std::vector<std::string>& keys, std::size_t most);

struct Job {
    std::string runId;
    Tasks tasks;
    std::vector<std::string> sbatchOptions;  ///< The user's, each as one argument. They override ours.
    std::string python;                      ///< Empty for the usual one.
    /// The scripts that its tasks may run, which a manifest cannot decide.
    std::vector<std::string> scriptCommands;
    bool isExclusive = true;  ///< Whether each task asks for a whole node.
};

/// Writes the manifest, and gives the script that runs it. Throws config::UsageError and FileError.
std::string prepare(const Job& job, const Library& library);
/// Returns the job's id. Throws std::runtime_error with what sbatch said.
std::string submit(const std::string& script, const std::atomic<bool>& stop);

/// Throws FileError.
Tasks readManifest(const std::filesystem::path& path);
/// Gives the index of the task that this process is. Throws config::UsageError.
std::size_t taskIndex(const Tasks& tasks);
/// Grows with each case that is done and each checkpoint.
std::int64_t progressOf(const std::vector<config::Case>& cases, const Library& library);
/// Puts this task back in the queue. Throws std::runtime_error.
void requeue();

}  // namespace gfnprof::slurm
