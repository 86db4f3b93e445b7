#pragma once

// A sweep as a Slurm job array.

#include <atomic>
#include <string>
#include <vector>

#include "library/library.h"
#include "library/manifest.h"

namespace gfnprof::slurm {

/// Cases that agree in the options of `keys` share a task, and so a node, in their order. Beyond `most` tasks, several
/// such groups do.
Tasks divide(const std::vector<config::Case>& cases, const std::vector<std::string>& keys, std::size_t most);

struct Job {
    std::string runId;
    Tasks tasks;
    std::vector<std::string> sbatchOptions;  ///< The user's, each as one argument. They override ours.
    std::string python;                      ///< Empty for the usual one.
};

/// Writes the manifest, and gives the script that runs it. Throws config::UsageError and FileError.
std::string prepare(const Job& job, const Library& library);
/// Returns the job's id. Throws std::runtime_error with what sbatch said.
std::string submit(const std::string& script, const std::atomic<bool>& stop);

/// From inside a task, the index of its cases. Throws config::UsageError.
std::size_t taskIndex(const Tasks& tasks);
/// Grows with each case that is done and each checkpoint.
std::int64_t progressOf(const std::vector<config::Case>& cases, const Library& library);
/// Puts this task back in the queue. Throws std::runtime_error.
void requeue();

}  // namespace gfnprof::slurm
