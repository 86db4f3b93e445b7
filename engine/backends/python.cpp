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

/// Written last, with the requirements that were installed.
fs::path receipt() {
    return privateFolder() / "installed.txt";
}

fs::path privatePython() {
    return privateFolder() / "bin" / "python";
}

bool isSetUp() {
    std::error_code ignored;
    return fs::exists(receipt(), ignored) && fs::exists(privatePython(), ignored);
}

}  // namespace

fs::path privateFolder() {
    return xdgFolder("XDG_DATA_HOME", ".local/share") / "python";
}

fs::path resource(const std::string& name) {
    return process::programFolder() / "python" / name;
}

std::optional<std::string> findPrivate() {
    return isSetUp() ? std::optional(privatePython().string()) : std::nullopt;
}

std::optional<std::string> find(const Values& settings, bool isForScript) {
    std::string chosen = settings.textOr(opt::python);
    std::vector variables{"GFNPROF_PYTHON"};
    if (isForScript) variables.insert(variables.end(), {"VIRTUAL_ENV", "CONDA_PREFIX"});
    for (const char* name : variables) {
        if (const char* value = std::getenv(name); chosen.empty() && value != nullptr) chosen = value;
    }
    if (chosen.empty()) return findPrivate();
    std::error_code ignored;
    const fs::path inside = fs::path(chosen) / "bin" / "python";
    return fs::exists(inside, ignored) ? inside.string() : chosen;
}

std::string require(const Values& settings, bool isForScript) {
    if (auto found = find(settings, isForScript)) return std::move(*found);
    if (isForScript)
        throw std::runtime_error("no virtual or conda environment is active. Name the script's Python with --python");
    throw std::runtime_error(
        "there is no Python for torchgfn. Name yours with --python, or make a private one with `gfnprof setup-python` "
        "or Run > Set Up Python");
}

std::optional<fs::path> setUp(const std::string& base, const std::atomic<bool>& stop,
                              const std::function<void(const SetUpProgress&)>& report) {
    const fs::path file = resource("requirements-torchgfn.txt");
    const std::string requirements = readFile(file);
    std::error_code ignored;
    fs::create_directories(privateFolder().parent_path(), ignored);
    const File lock(privateFolder().string() + ".lock", O_WRONLY | O_CREAT);
    if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw std::runtime_error("Another gfnprof is setting up " + privateFolder().string() + " just now.");
    if (isSetUp() && readFile(receipt()) == requirements) return privatePython();

    const std::string own = privatePython();
    const std::vector<std::pair<std::string, std::vector<std::string>>> stages{
        {"Checking " + base,
         {base, "-c",
          "import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 13) else "
          "'Python 3.11 or 3.12 is needed, and this is ' + sys.version.split()[0])"}},
        {"Making the environment", {base, "-m", "venv", "--clear", privateFolder()}},
        {"Installing torch and torchgfn, about 7 GB",
         {own, "-u", "-m", "pip", "install", "--disable-pip-version-check", "--progress-bar", "off", "-r", file}},
        {"Trying it", {own, "-I", "-c", "import gfn.gym, gfn.gflownet, gfn.utils.modules"}}};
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
    writeFileAtomically(receipt(), requirements);
    return privatePython();
}

}  // namespace gfnprof::python
