#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/session.h"
#include "config/request.h"

namespace gfnprof {

struct DeviceInfo {
    std::string name;       ///< As the option takes it: cpu, cuda:0.
    std::string model;      ///< Empty if unknown.
    std::string problem;    ///< Why it cannot be used. Empty if it can.
    bool isAbsent = false;  ///< Whether the problem is only that the machine has no such device.
};

/// Opens cases as sessions.
class Backend {
public:
    virtual ~Backend() = default;

    /// Every kind of device that this machine could have, present or not.
    virtual std::vector<DeviceInfo> devices() const = 0;
    /// Replaces what was left open, such as device `auto`, by what will be used.
    virtual Values resolve(Values config) const = 0;
    /// The hardware, the versions and the load at this moment.
    virtual Values machine(const Values& config) const = 0;
    /// The share of the memory that is free now, of the machine or the device, that a case in a process of its own may
    /// need.
    virtual double memoryShare(const Values& config) const = 0;
    /// Has the processes of a group that is about to be opened load their libraries side by side, and waits for them.
    /// Those of the call before that were never opened are ended.
    virtual void startAhead(const std::vector<config::Case>& /*cases*/, const std::atomic<bool>& /*stop*/) {}
    /// Sets up a resolved case. `stop` makes the session give up work that would take long, and must outlive it.
    virtual std::unique_ptr<Session> open(const config::Case& toRun, const std::atomic<bool>& stop, EventSink sink) = 0;
};

/// Trains in this process, with LibTorch.
class InProcessBackend : public Backend {
public:
    /// Runs kernels on the device, and gives its problem if they fail. The process keeps a GPU's context from then on.
    virtual std::string tryDevice(const std::string& name) const = 0;
    /// Names the instruction sets that the fused kernels were compiled for, each with whether this machine has it.
    virtual std::vector<std::pair<std::string, bool>> instructionSets() const = 0;
    /// Has the fused kernels use another than the best one. Throws if this machine lacks it.
    virtual void useInstructionSet(const std::string& name) = 0;
};

/// The program itself does not link this, and loads it when it is needed.
std::unique_ptr<InProcessBackend> makeNativeBackend();
/// Loads that backend on first use, and keeps it for the life of the process.
InProcessBackend& nativeBackend();
/// Trains each case where its options say: in this process, in a child of its own, or in a child Python. One that takes
/// turns or uses a GPU is always in a child.
std::unique_ptr<Backend> makeBackend();

}  // namespace gfnprof
