#include "gfn/gaussian.h"

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

#include "gfn/scope.h"

namespace gfnprof::gfn {

at::Tensor Gaussian::logDensity(const at::Tensor& x) const {
    const double logRootTwoPi = 0.5 * std::log(2 * std::numbers::pi);
    return (-0.5 * ((x - mean) / deviation).square() - (deviation.log() + logRootTwoPi)).sum(-1);
}

GaussianWorkload::GaussianWorkload(std::int64_t dim, std::int64_t moves, std::int64_t ticksPerUnit, at::Device device)
    : dim_(dim), moves_(moves), ticksPerUnit_(ticksPerUnit), device_(device) {}

at::Tensor GaussianWorkload::movesMade(const at::Tensor& states) const {
    return (states.narrow(1, dim_, 1) * ticksPerUnit_).round_();
}

at::Tensor GaussianWorkload::initialStates(std::int64_t count) const {
    return at::zeros({count, dim_ + 1}, at::device(device_));
}

at::Tensor GaussianWorkload::isExit(const at::Tensor& states, const at::Tensor& /*actions*/) const {
    return movesMade(states).squeeze(1) >= moves_;
}

at::Tensor GaussianWorkload::isLegal(const at::Tensor& states, const at::Tensor& actions) const {
    return at::where(isExit(states, actions), (actions == 0).all(1), actions.isfinite().all(1));
}

at::Tensor GaussianWorkload::step(const at::Tensor& states, const at::Tensor& actions) const {
    return at::cat({position(states) + actions, (movesMade(states) + 1) / ticksPerUnit_}, 1);
}

at::Tensor GaussianWorkload::undo(const at::Tensor& children, const at::Tensor& actions) const {
    return at::cat({position(children) - actions, (movesMade(children) - 1) / ticksPerUnit_}, 1);
}

at::Tensor GaussianWorkload::sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                                           double /*epsilon*/) const {
    const Frame frame;
    const Gaussian policy = forwardPolicy(states, output);
    return (policy.mean + policy.deviation * noise).masked_fill_(movesMade(states) >= moves_, 0);
}

at::Tensor GaussianWorkload::logPf(const at::Tensor& states, const at::Tensor& output,
                                   const at::Tensor& actions) const {
    const Frame frame;
    return forwardPolicy(states, output).logDensity(actions).masked_fill(isExit(states, actions), 0);
}

at::Tensor GaussianWorkload::logPb(const at::Tensor& children, const at::Tensor& output,
                                   const at::Tensor& actions) const {
    const Frame frame;
    // After the first move the only parent is the initial state.
    return backwardPolicy(children, output).logDensity(actions).masked_fill(movesMade(children).squeeze(1) <= 1, 0);
}

}  // namespace gfnprof::gfn
