#pragma once

#include <c10/core/Device.h>

#include <atomic>
#include <optional>

#include "record/events.h"

namespace gfnprof::native {

/// Trains the case again from its seed, and records some iterations with LibTorch's profiler. Empty if it was stopped.
std::optional<Profile> profileCase(const Values& config, c10::Device device, const std::atomic<bool>& stop);

}  // namespace gfnprof::native
