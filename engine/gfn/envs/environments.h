#pragma once

#include "gfn/workload.h"

namespace gfnprof::gfn {

std::unique_ptr<Workload> makeHyperGrid(const Values& config, at::Device device);
std::unique_ptr<Workload> makeDiscreteEbm(const Values& config, at::Device device);
std::unique_ptr<Workload> makeLine(const Values& config, at::Device device);
std::unique_ptr<Workload> makeBitSequence(const Values& config, at::Device device);
std::unique_ptr<Workload> makeDiffusion(const Values& config, at::Device device);
std::unique_ptr<Workload> makeGraphRing(const Values& config, at::Device device);

}  // namespace gfnprof::gfn
