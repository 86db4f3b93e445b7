#pragma once

#include <vector>

#include "report/finding.h"
#include "trace/gpu_time.h"
#include "trace/kernel_table.h"
#include "trace/operator_table.h"

namespace gfnprof::report {

/// What has been worked out of a part of one process's trace.
struct TraceSums {
    TraceSums(const trace::Trace& whole, trace::Part itsPart);

    const trace::Trace* trace;
    trace::Part part;
    double steps;
    std::vector<trace::Operator> operators;
    std::vector<trace::DeviceWork> work;
    std::vector<trace::GpuTime> gpus;
    trace::KernelTable kernels;
};

/// Where a step goes, and what stands out. The first is always the step itself.
std::vector<Finding> findings(const TraceSums& sums);

}  // namespace gfnprof::report
