#pragma once

// The table of backends. It lies among the options because they, the records and the labels all depend on it.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

/// Says why a case cannot run, if it cannot. An option that `config` lacks is no obstacle.
using Obstacle = std::optional<std::string> (*)(const Values& config);

/// A Python that has a backend's libraries, and how `gfnprof setup-python` makes a private one.
struct PythonNeed {
    std::string backend;
    std::string libraries;  ///< Names them for people.
    std::string size;       ///< What they take on the disk.
    std::string imports;    ///< Modules that show whether they work.
    std::string folder;     ///< The name of the private environment.
    std::string variable;   ///< The environment variable that names the user's own.
    /// Whether it is the one that `--python` names, and that scripts and trackers fall back on.
    bool isMain = false;

    std::string setUpCommand() const { return "gfnprof setup-python" + (isMain ? "" : " --backend " + backend); }
};

struct BackendEntry {
    Choice choice;
    /// The program in resources/python that serves its sessions. Without one, they are the native module's.
    std::string bridge;
    /// Is empty if the backend needs no Python that gfnprof can make.
    std::optional<PythonNeed> python;
    /// The options that a case has only if its backend lists them.
    std::vector<std::string_view> options;
    /// What each compile mode means here, where that depends on the backend.
    std::map<std::string, std::string> compileModes;
    /// Says in a caption who ran the cases, and what each mode means there, on the CPU and where it differs with CUDA.
    std::string engine;
    std::map<std::string, std::string> modesInCaption;
    std::map<std::string, std::string> cudaModesInCaption;
    /// The machine facts that hold the versions of its libraries, each with the library's name as its label.
    std::vector<Choice> libraries;
    /// The memory that one of its processes takes before any tensor, eager and compiled.
    double eagerProcessMb = 0;
    double compiledProcessMb = 0;
    /// Roughly how long a case takes to compile.
    double compileSeconds = 0;
    Obstacle whyNoLoss = nullptr;
    Obstacle whyNoCompileMode = nullptr;
    Obstacle whyNoOtherOption = nullptr;
    /// Says in a sentence how its work on a case is unlike that of the other backends. It may be null, or say nothing.
    std::string (*unlikeWork)(const Values& config) = nullptr;
    /// Whether it runs the user's script, and so has none of the options of gfnprof's own workloads.
    bool runsScript = false;
    /// The defaults that are other than the options' own.
    Values defaults;

    double processBytes(const Values& config) const {
        return 1e6 * (config[opt::compile] == "eager" ? eagerProcessMb : compiledProcessMb);
    }
};

const std::vector<BackendEntry>& backends();
/// Null if the options are not of gfnprof's own case, but of a run that another program recorded.
const BackendEntry* backendOf(const Values& config);
/// The entry that `--script` chooses.
const BackendEntry& scriptBackend();
/// Whether the options are of a script that gfnprof starts.
bool runsScript(const Values& config);
/// The Pythons that gfnprof can make, with the main one first.
const std::vector<PythonNeed>& pythonNeeds();
/// What `BackendEntry::unlikeWork` says of the case, or nothing.
std::string describeUnlikeWork(const Values& config);
/// The libraries of all backends, each once.
const std::vector<Choice>& backendLibraries();

/// Why the loss is not defined on the environment, or the backend refuses the pair. The window disables such a loss.
std::optional<std::string> whyInvalid(const Values& config);
/// Why the backend lacks the compile mode for the device, the networks or the workers.
std::optional<std::string> whyUnavailable(const Values& config);
/// Either of the above, a batch too small for the loss, or an option that the backend lacks. A sweep skips such a case.
std::optional<std::string> whySkipped(const Values& config);

}  // namespace gfnprof::config
