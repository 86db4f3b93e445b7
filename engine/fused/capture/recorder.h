#pragma once

#include <functional>

namespace gfnprof::fused {

using Work = std::function<void()>;

/// Records device work once, to be replayed. Recorded work must have fixed shapes, must not read from the device, and
/// must take its inputs from tensors that stay in place. What it assigns to tensors is current after each replay.
class Recorder {
public:
    virtual ~Recorder() = default;
    /// Returns the replay. The work should have been run before, as libraries set themselves up on first use.
    virtual Work record(const Work& work) = 0;
};

/// The entry point of the CUDA graph module. While the recorder lives, its own stream is the thread's current one.
using MakeGraphRecorder = Recorder* (*)(int deviceIndex);
inline constexpr const char* kMakeGraphRecorder = "gfnprofMakeGraphRecorder";

}  // namespace gfnprof::fused
