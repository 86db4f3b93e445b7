#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "config/request.h"
#include "library/library.h"

namespace gfnprof::app {

/// Those of `run`.
struct SlurmFlags {
    bool submit = false;
    bool dryRun = false;
    std::vector<std::string> sbatch;
    std::vector<std::string> afterDashes;
    std::vector<std::string> split;
    std::optional<std::string> mostTasks;
    std::optional<std::string> exclusive;

    void addTo(CLI::App& command);
    /// Throws config::UsageError for flags that would be ignored.
    void requireSense(bool wantsResults) const;
};

/// Returns the exit status.
int submitToSlurm(const SlurmFlags& flags, config::Request request, const Library& library);

}  // namespace gfnprof::app
