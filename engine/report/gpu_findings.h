#pragma once

#include "report/findings.h"

namespace gfnprof::report {

/// Whether some GPU is idle for a notable part of its time because of the CPU.
bool waitsForCpu(const std::vector<trace::GpuTime>& gpus);

/// How busy each GPU is, why it is idle, and its largest kernels. `stepsUs` is the time that the CPU's steps take.
std::vector<Finding> gpuFindings(const TraceSums& sums, double stepsUs);

}  // namespace gfnprof::report
