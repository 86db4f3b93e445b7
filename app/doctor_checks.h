#pragma once

// What `gfnprof doctor` tries. Each check runs in a child process, so that a crash is a result like any other.

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "config/backends.h"

namespace gfnprof::app::doctor {

enum class Result : std::uint8_t { Works, Absent, Fails };

struct Check {
    std::string kind;     ///< "device", "instruction_set" or "python"
    std::string subject;  ///< Is the name of the device or the instruction set, or the Python's path.
    std::string part;     ///< Says what was tried with it, such as "eager".
    Result result = Result::Works;
    std::string detail;
};

using CheckSink = std::function<void(Check)>;

/// A case or a Python that is silent for this long fails its check.
inline constexpr std::int64_t kSilenceSeconds = 600;

/// Checks each device and each instruction set of the native backend. Returns what it knows of the machine.
Values checkNativeBackend(const std::atomic<bool>& stop, const CheckSink& sink);
/// Gives the line in which a child tells its parent what the native backend has.
std::string describeNativeBackend();

/// Checks torch on each of its devices, and the torchgfn backend.
void checkPython(const std::string& python, bool triesCompiling, const std::atomic<bool>& stop, const CheckSink& sink);
/// Checks a backend that has a Python of its own, by training a small Ising lattice.
void checkBackendPython(const config::PythonNeed& need, const std::atomic<bool>& stop, const CheckSink& sink);

}  // namespace gfnprof::app::doctor
