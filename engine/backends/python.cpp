#include "backends/python.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/files.h"
#include "process/child.h"

namespace gfnprof::python {
namespace {

namespace fs = std::filesystem;
using config::PythonNeed;

/// Written last, with the requirements that were installed.
fs::path receipt(const PythonNeed& need) {
    return privateFolder(need) / "installed.txt";
}

fs::path privatePython(const PythonNeed& need) {
    return privateFolder(need) / "bin" / "python";
}

bool isSetUp(const PythonNeed& need) {
    std::error_code ignored;
    return fs::exists(receipt(need), ignored) && fs::exists(privatePython(need), ignored);
}

/// Gives the Python that is chosen, or else that of the first variable which is set, or else the private one.
std::optional<std::string> firstNamed(const PythonNeed& need, std::string chosen,
                                      const std::vector<const char*>& variables) {
    for (const char* name : variables) {
        if (const char* value = std::getenv(name); chosen.empty() && value != nullptr) chosen = value;
    }
    if (chosen.empty()) return findPrivate(need);
    std::error_code ignored;
    const fs::path inside = fs::path(chosen) / "bin" / "python";
    return fs::exists(inside, ignored) ? inside.string() : chosen;
}

}  // namespace

fs::path privateFolder(const PythonNeed& need) {
    return xdgFolder("XDG_DATA_HOME", ".local/share") / need.folder;
}

fs::path resource(const std::string& name) {
    return process::programFolder() / "python" / name;
}

std::optional<std::string> findPrivate(const PythonNeed& need) {
    return isSetUp(need) ? std::optional(privatePython(need).string()) : std::nullopt;
}

std::optional<std::string> find(const Values& settings, bool isForScript) {
    const PythonNeed& main = config::pythonNeeds().front();
    std::vector variables{main.variable.c_str()};
    if (isForScript) variables.insert(variables.end(), {"VIRTUAL_ENV", "CONDA_PREFIX"});
    return firstNamed(main, settings.textOr(opt::python), variables);
}

std::optional<std::string> find(const PythonNeed& need, const Values& settings) {
    return firstNamed(need, need.isMain ? settings.textOr(opt::python) : "", {need.variable.c_str()});
}

std::string require(const PythonNeed& need, const Values& settings) {
    if (auto found = find(need, settings)) return std::move(*found);
    throw std::runtime_error("there is no Python for " + need.backend + ". Name yours with " +
                             (need.isMain ? "--python" : "$" + need.variable) + ", or make a private one with `" +
                             need.setUpCommand() + "` or Run > Set Up Python");
}

std::string requireForScript(const Values& settings) {
    if (auto found = find(settings, true)) return std::move(*found);
    throw std::runtime_error("no virtual or conda environment is active. Name the script's Python with --python");
}

std::optional<fs::path> setUp(const PythonNeed& need, const std::string& base, const std::atomic<bool>& stop,
                              const std::function<void(const SetUpProgress&)>& report) {
    const fs::path file = resource("requirements-" + need.backend + ".txt");
    const std::string requirements = readFile(file);
    std::error_code ignored;
    fs::create_directories(privateFolder(need).parent_path(), ignored);
    const File lock(privateFolder(need).string() + ".lock", O_WRONLY | O_CREAT);
    if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw std::runtime_error("Another gfnprof is setting up " + privateFolder(need).string() + " just now.");
    if (isSetUp(need) && readFile(receipt(need)) == requirements) return privatePython(need);

    const std::string own = privatePython(need);
    const std::vector<std::pair<std::string, std::vector<std::string>>> stages{
        {"Checking " + base,
         {base, "-c",
          "import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 13) else "
          "'Python 3.11 or 3.12 is needed, and this is ' + sys.version.split()[0])"}},
        {"Making the environment", {base, "-m", "venv", "--clear", privateFolder(need)}},
        {"Installing " + need.libraries + ", about " + need.size,
         {own, "-I", "-u", "-m", "pip", "install", "--no-user", "--disable-pip-version-check", "--progress-bar", "off",
          "-r", file}},
        {"Trying it", {own, "-I", "-c", "import " + need.imports}}};
    SetUpProgress progress{0, static_cast<int>(stages.size())};
    for (const auto& [title, arguments] : stages) {
        progress = {progress.stage + 1, progress.stages, title};
        report(progress);
        const process::Outcome outcome = process::run({.arguments = arguments,
                                                       .onOutput =
                                                           [&](std::string_view line) {
                                                               progress.line = line;
                                                               if (!line.empty()) report(progress);
                                                           }},
                                                      stop);
        if (stop) return std::nullopt;
        if (!outcome.succeeded) {
            throw std::runtime_error(title + " failed: Python " + outcome.ending +
                                     (outcome.output.empty() ? "" : ": " + outcome.lastLine()));
        }
    }
    writeFileAtomically(receipt(need), requirements);
    return privatePython(need);
}

}  // namespace gfnprof::python
