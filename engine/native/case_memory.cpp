#include "native/case_memory.h"

#include <c10/core/CachingDeviceAllocator.h>

#include <cmath>
#include <utility>

namespace gfnprof::native {

CaseMemory::CaseMemory(c10::Device device) : device_(device), earlierGpuMb_(std::nan("")) {
    restartGpuPeak();
}

void CaseMemory::pause() {
    resident_.pause();
    earlierGpuMb_ = gpuMb();
    isPaused_ = true;
}

void CaseMemory::resume() {
    resident_.resume();
    if (std::exchange(isPaused_, false)) restartGpuPeak();
}

double CaseMemory::gpuMb() const {
    if (isPaused_ || !device_.is_cuda()) return earlierGpuMb_;
    const auto statistics = c10::getDeviceAllocator(device_.type())->getDeviceStats(device_.index());
    const auto allPools = static_cast<std::size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    return std::fmax(earlierGpuMb_, static_cast<double>(statistics.allocated_bytes.at(allPools).peak) / 1e6);
}

void CaseMemory::restartGpuPeak() const {
    if (device_.is_cuda()) c10::getDeviceAllocator(device_.type())->resetPeakStats(device_.index());
}

}  // namespace gfnprof::native
