#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <memory>

#include "config/values.h"

namespace gfnprof::gfn {

/// A density for the diffusion to sample.
class Target {
public:
    virtual ~Target() = default;
    virtual at::Tensor logReward(const at::Tensor& points) const = 0;
    virtual double logZ() const { return 0; }
    /// Exact draws, on the CPU.
    virtual at::Tensor sample(std::int64_t count, const at::Generator& generator) const = 0;
};

std::unique_ptr<Target> makeTarget(const Values& config, at::Device device);

}  // namespace gfnprof::gfn
