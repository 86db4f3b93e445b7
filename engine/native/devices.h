#pragma once

// Private to the native backend: LibTorch's devices.

#include <c10/core/Device.h>

#include <memory>
#include <optional>

#include "backends/backend.h"
#include "fused/capture/recorder.h"

namespace gfnprof::native {

/// Loads LibTorch's CUDA library if there is a driver, so this must come before any other use of LibTorch.
const std::vector<DeviceInfo>& devices();

struct DeviceChoice {
    std::string name;
    std::string passedOver;  ///< Has the GPUs that `auto` found unusable, each with its problem.
};

/// Gives the device that `auto` or `cuda` means, and an absent device its own name. `auto` takes the first GPU that
/// runs a kernel, which is tried once, in a child process.
DeviceChoice resolveDevice(const std::string& name);
/// Throws with the reason if the device is absent.
c10::Device requireDevice(const std::string& name);
/// Gives the device's problem if it cannot multiply two matrices, and otherwise nothing.
std::string tryKernels(c10::Device device);

/// Waits for all work on the device.
void synchronize(c10::Device device);

/// Why this build cannot record CUDA graphs, if it cannot.
std::optional<std::string> whyNoGraphs();
/// Returns null for a device that has no graphs.
std::unique_ptr<fused::Recorder> makeRecorder(c10::Device device);

}  // namespace gfnprof::native
