#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "gfn/objective.h"

namespace gfnprof::gfn {

struct Parameter {
    std::string name;
    at::Tensor value;
    Rate rate = Rate::Policy;
};

/// Makes and owns the trainable tensors. They are drawn on the CPU, so a seed gives the same weights on every device.
/// On the `meta` device nothing is allocated.
class Parameters {
public:
    Parameters(std::int64_t seed, at::Device device);

    at::Tensor uniform(std::string name, at::IntArrayRef shape, double bound, Rate rate);
    at::Tensor normal(std::string name, at::IntArrayRef shape, Rate rate);
    at::Tensor constant(std::string name, at::IntArrayRef shape, double value, Rate rate);

    const std::vector<Parameter>& all() const { return all_; }
    /// Throws if there is none of that name.
    const at::Tensor& named(const std::string& name) const;
    std::int64_t count() const;
    at::Device device() const { return device_; }

private:
    at::Tensor blank(at::IntArrayRef shape) const;
    at::Tensor add(std::string name, const at::Tensor& value, Rate rate);

    at::Generator generator_;
    at::Device device_;
    std::vector<Parameter> all_;
};

}  // namespace gfnprof::gfn
