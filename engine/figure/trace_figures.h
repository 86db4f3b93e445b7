#pragma once

#include "figure/figure.h"
#include "trace/gpu_time.h"
#include "trace/ranks.h"

namespace gfnprof::figure {

/// A bar for each GPU, divided into its kinds of work and of idleness.
Figure gpuFigure(const std::string& title, const std::vector<trace::GpuTime>& gpus);
/// Each rank's step, and its wait for the others.
Figure rankFigure(const std::string& title, const std::vector<trace::RankTime>& ranks);

}  // namespace gfnprof::figure
