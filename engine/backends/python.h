#pragma once

// The Python that child processes run in.

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "config/backends.h"

namespace gfnprof::python {

/// A file of the client or the bridges, which are installed with the program.
std::filesystem::path resource(const std::string& name);

/// Gives the setting `python`, or else `$GFNPROF_PYTHON`, or else for a user's script the active virtual or conda
/// environment, or else the private environment if it has been made.
std::optional<std::string> find(const Values& settings, bool isForScript = false);
/// Gives the Python of a backend. Only the main one heeds the setting.
std::optional<std::string> find(const config::PythonNeed& need, const Values& settings = {});
/// Gives the private environment's Python, if that has been made.
std::optional<std::string> findPrivate(const config::PythonNeed& need);
/// These do as `find` does, but throw with what to do.
std::string require(const config::PythonNeed& need, const Values& settings);
std::string requireForScript(const Values& settings);

struct SetUpProgress {
    int stage = 0;  ///< From 1.
    int stages = 0;
    std::string title;
    std::string line;  ///< What a tool printed. Empty as the stage begins.
};

/// Makes the private environment from the interpreter `base`, unless it is there and up to date. Returns its Python, or
/// nothing if it was stopped, which leaves no usable environment. Throws std::runtime_error with the cause.
std::optional<std::filesystem::path> setUp(const config::PythonNeed& need, const std::string& base,
                                           const std::atomic<bool>& stop,
                                           const std::function<void(const SetUpProgress&)>& report);

std::filesystem::path privateFolder(const config::PythonNeed& need);

}  // namespace gfnprof::python
