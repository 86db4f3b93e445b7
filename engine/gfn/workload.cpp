#include "gfn/workload.h"

#include <ATen/ATen.h>

#include <cmath>
#include <stdexcept>

#include "gfn/envs/environments.h"

namespace gfnprof::gfn {

std::unique_ptr<Workload> makeWorkload(const Values& config, at::Device device) {
    const std::string name = config[opt::env];
    if (name == "hypergrid") return makeHyperGrid(config, device);
    if (name == "discrete_ebm") return makeDiscreteEbm(config, device);
    if (name == "line") return makeLine(config, device);
    if (name.starts_with("bitseq_")) return makeBitSequence(config, device);
    if (name == "diffusion") return makeDiffusion(config, device);
    if (name == "graph_ring") return makeGraphRing(config, device);
    throw std::invalid_argument("there is no environment " + name);
}

std::vector<double> wholeNumbers(std::int64_t count) {
    return toVector(at::arange(count));
}

std::vector<double> toVector(const at::Tensor& tensor) {
    const at::Tensor flat = tensor.detach().cpu().to(at::kDouble).contiguous();
    return {flat.const_data_ptr<double>(), flat.const_data_ptr<double>() + flat.numel()};
}

at::Tensor logBinomials(std::int64_t n) {
    const at::Tensor logFactorials = at::arange(1, n + 2, at::kDouble).lgamma();
    return logFactorials[n] - logFactorials - logFactorials.flip(0);
}

}  // namespace gfnprof::gfn
