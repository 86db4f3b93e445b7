#include "gfn/parameters.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gfnprof::gfn {

Parameters::Parameters(std::int64_t seed, at::Device device)
    : generator_(at::detail::createCPUGenerator(static_cast<std::uint64_t>(seed))), device_(device) {}

at::Tensor Parameters::blank(at::IntArrayRef shape) const {
    return at::empty(shape, at::device(device_.is_meta() ? at::kMeta : at::kCPU));
}

at::Tensor Parameters::add(std::string name, const at::Tensor& value, Rate rate) {
    all_.push_back({std::move(name), value.to(device_).requires_grad_(true), rate});
    return all_.back().value;
}

at::Tensor Parameters::uniform(std::string name, at::IntArrayRef shape, double bound, Rate rate) {
    return add(std::move(name), blank(shape).uniform_(-bound, bound, generator_), rate);
}

at::Tensor Parameters::normal(std::string name, at::IntArrayRef shape, Rate rate) {
    return add(std::move(name), blank(shape).normal_(0, 1, generator_), rate);
}

at::Tensor Parameters::constant(std::string name, at::IntArrayRef shape, double value, Rate rate) {
    return add(std::move(name), blank(shape).fill_(value), rate);
}

const at::Tensor& Parameters::named(const std::string& name) const {
    const auto found = std::ranges::find(all_, name, &Parameter::name);
    if (found == all_.end()) throw std::logic_error("there is no parameter " + name);
    return found->value;
}

std::int64_t Parameters::count() const {
    std::int64_t total = 0;
    for (const Parameter& parameter : all_) total += parameter.value.numel();
    return total;
}

}  // namespace gfnprof::gfn
