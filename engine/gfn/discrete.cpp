#include "gfn/discrete.h"

#include <ATen/ATen.h>

#include "gfn/scope.h"

namespace gfnprof::gfn {
namespace {

at::Tensor pick(const at::Tensor& rows, const at::Tensor& columns) {
    return rows.gather(1, columns.unsqueeze(1)).squeeze(1);
}

}  // namespace

at::Tensor maskedLogSoftmax(const at::Tensor& logits, const at::Tensor& allowed) {
    return logits.masked_fill(allowed.logical_not(), kMasked).log_softmax(1);
}

at::Tensor explore(const at::Tensor& logProbs, const at::Tensor& allowed, double epsilon) {
    if (epsilon == 0) return logProbs.exp();
    const at::Tensor uniform = allowed.to(at::kFloat);
    return logProbs.exp().lerp_(uniform / uniform.sum(1, true).clamp_min_(1), epsilon);
}

at::Tensor DiscreteWorkload::forwardLogProbs(const at::Tensor& output, const at::Tensor& allowed) const {
    return maskedLogSoftmax(output, allowed);
}

at::Tensor DiscreteWorkload::samplingProbs(const at::Tensor& output, const at::Tensor& allowed, double epsilon) const {
    return explore(forwardLogProbs(output, allowed), allowed, epsilon);
}

std::vector<NetworkSpec> DiscreteWorkload::withSharedTrunk(const MlpSpec& mlp, bool withLogF) const {
    std::vector<NetworkSpec> all{{"pf", {.forward = actionCount(), .backward = actionCount() - 1}, mlp}};
    if (withLogF) all.push_back({"logf", {.flow = 1}, mlp});
    return all;
}

at::Tensor DiscreteWorkload::logOutflow(const at::Tensor& states, const at::Tensor& output) const {
    return output.masked_fill(forwardMask(states).logical_not(), kMasked).logsumexp(1);
}

at::Tensor DiscreteWorkload::exits(const at::Tensor& states) const {
    return at::full({states.size(0)}, actionCount() - 1, states.options().dtype(at::kLong));
}

at::Tensor DiscreteWorkload::isExit(const at::Tensor& /*states*/, const at::Tensor& actions) const {
    return actions == actionCount() - 1;
}

at::Tensor DiscreteWorkload::isLegal(const at::Tensor& states, const at::Tensor& actions) const {
    const at::Tensor inRange = actions.clamp(0, actionCount() - 1);
    return pick(forwardMask(states), inRange) & (inRange == actions);
}

at::Tensor DiscreteWorkload::sampleActions(const at::Tensor& states, const at::Tensor& output, const at::Tensor& noise,
                                           double epsilon) const {
    const Frame frame;
    const at::Tensor allowed = forwardMask(states);
    const at::Tensor cumulative = samplingProbs(output, allowed, epsilon).cumsum(1);
    const at::Tensor threshold = noise * cumulative.narrow(1, actionCount() - 1, 1);
    // The first allowed action past the threshold. With NaN logits it is the first allowed one: the trajectory still
    // ends, and the loss reports the NaN.
    return (cumulative > threshold).to(at::kFloat).add_(1).mul_(allowed).argmax(1);
}

at::Tensor DiscreteWorkload::logPf(const at::Tensor& states, const at::Tensor& output,
                                   const at::Tensor& actions) const {
    const Frame frame;
    return pick(forwardLogProbs(output, forwardMask(states)), actions);
}

at::Tensor DiscreteWorkload::logPb(const at::Tensor& children, const at::Tensor& output,
                                   const at::Tensor& actions) const {
    const Frame frame;
    if (!output.defined()) return children.new_zeros({children.size(0)});
    return pick(maskedLogSoftmax(output, backwardMask(children)), actions);
}

}  // namespace gfnprof::gfn
