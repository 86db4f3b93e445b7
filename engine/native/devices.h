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
/// `auto` and `cuda` as the device that they mean. An absent device keeps its name.
std::string resolveDevice(const std::string& name);
/// Throws with the reason if the device is absent.
c10::Device requireDevice(const std::string& name);

/// Waits for all work on the device.
void synchronize(c10::Device device);
/// Gives bytes, or NaN where they are unknown.
double totalMemory(c10::Device device);

/// Why this build cannot record CUDA graphs, if it cannot.
std::optional<std::string> whyNoGraphs();
/// Returns null for a device that has no graphs.
std::unique_ptr<fused::Recorder> makeRecorder(c10::Device device);

}  // namespace gfnprof::native
