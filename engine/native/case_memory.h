#pragma once

#include <c10/core/Device.h>

#include "base/system.h"

namespace gfnprof::native {

/// The greatest memory that a case takes from now on, of the machine and of its GPU.
class CaseMemory {
public:
    explicit CaseMemory(c10::Device device);

    /// What the case takes and gives back between these two calls does not count. Calling one twice does nothing.
    void pause();
    void resume();

    double residentMb() const { return resident_.megabytes(); }
    /// This is what `torch.cuda.max_memory_allocated` counts. It is NaN for a case without a GPU.
    double gpuMb() const;

private:
    void restartGpuPeak() const;

    c10::Device device_;
    PeakMemory resident_;
    double earlierGpuMb_;
    bool isPaused_ = false;
};

}  // namespace gfnprof::native
