#pragma once

// The tables of a trace's GPUs and ranks.

#include "report/table.h"
#include "trace/gpu_time.h"
#include "trace/kernel_table.h"
#include "trace/ranks.h"

namespace gfnprof::report {

/// "Rank 1, GPU 0 (NVIDIA H100)".
std::string gpuLabel(const trace::GpuTime& gpu, bool withRank);
/// Whether they are of several ranks, which their labels must then name.
bool spanRanks(const std::vector<trace::GpuTime>& gpus);

/// `steps` is 0 if the kernels are not those of whole steps.
Table kernelTable(std::vector<trace::Kernel> kernels, double steps);
Table productTable(std::vector<trace::Product> products);
Table gpuTable(std::vector<trace::GpuTime> gpus);
/// Has a row for each thing that a GPU waited for.
Table idleTable(const std::vector<trace::GpuTime>& gpus);
/// Its times are those of a step, if every rank marks its steps.
Table rankTable(const std::vector<trace::RankTime>& ranks, const std::vector<trace::GpuTime>& gpus);
bool allMarkSteps(const std::vector<trace::RankTime>& ranks);

}  // namespace gfnprof::report
