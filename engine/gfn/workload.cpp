#include "gfn/workload.h"

#include <ATen/ATen.h>

namespace gfnprof::gfn {

std::unique_ptr<Workload> makeWorkload(const Values& config, at::Device device) {
    return config::withRulesOf(config,
                               [&](auto rules) { return makeWorkload<config::Rules{rules.value}>(config, device); });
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
