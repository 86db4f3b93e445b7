#include "workers/proxy.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

#include <algorithm>

#include "gfn/enumerate.h"
#include "gfn/scope.h"

namespace gfnprof::workers {
namespace {

/// One part of all requests. A request that lacks it, as one at its first step lacks a carry, gets zeros.
at::Tensor stacked(const std::vector<const gfn::Inputs*>& requests, at::Tensor gfn::Inputs::* part) {
    const auto having =
        std::ranges::find_if(requests, [&](const gfn::Inputs* each) { return (each->*part).defined(); });
    if (having == requests.end()) return {};
    const at::Tensor& example = (*having)->*part;
    if (requests.size() == 1) return example;
    std::vector<at::Tensor> parts(requests.size());
    std::ranges::transform(requests, parts.begin(), [&](const gfn::Inputs* each) {
        return (each->*part).defined() ? each->*part : example.new_zeros({each->states.size(0), example.size(1)});
    });
    return at::cat(parts);
}

}  // namespace

Proxy::Proxy(gfn::Model& model)
    : model_(&model), pinned_(model.config()[opt::pinMemory]), fixedRows_(model.config()[opt::deterministic]) {}

at::Tensor Proxy::toDevice(const at::Tensor& tensor) const {
    if (!tensor.defined() || model_->device().is_cpu()) return tensor;
    return (pinned_ ? tensor.pin_memory() : tensor)
        .to(model_->device(), tensor.scalar_type(), /*non_blocking=*/pinned_);
}

at::Tensor Proxy::toHost(const at::Tensor& tensor) const {
    if (!tensor.defined() || tensor.is_cpu()) return tensor;
    return at::empty(tensor.sizes(), at::dtype(tensor.scalar_type()).pinned_memory(pinned_)).copy_(tensor);
}

gfn::Outputs Proxy::forward(const std::vector<const gfn::Inputs*>& requests) {
    const at::Tensor rows = fixedRows_ ? stacked(requests, &gfn::Inputs::trajectories) : at::Tensor();
    const auto send = [&](at::Tensor gfn::Inputs::* part) {
        const at::Tensor all = stacked(requests, part);
        if (!all.defined() || !fixedRows_) return toDevice(all);
        // A row of zeros is a state of every environment.
        return toDevice(all.new_zeros({model_->objective().batchSize, all.size(1)}).index_copy_(0, rows, all));
    };
    gfn::Outputs outputs =
        model_->forward({send(&gfn::Inputs::states), send(&gfn::Inputs::carry), send(&gfn::Inputs::noise)}, false);
    for (at::Tensor* output : {&outputs.forward, &outputs.carry}) {
        *output = toHost(*output);
        if (fixedRows_ && output->defined()) *output = output->index_select(0, rows);
    }
    return outputs;
}

std::vector<Answer> Proxy::serve(const std::vector<Request>& batch) {
    const NamedScope scope("proxy batch");
    const c10::NoGradGuard noGrad;
    std::vector<const gfn::Inputs*> forwards;
    for (const Request& request : batch) {
        if (request.inputs.states.defined()) forwards.push_back(&request.inputs);
    }
    const gfn::Outputs outputs = forwards.empty() ? gfn::Outputs() : forward(forwards);
    const double logZ = forwards.size() < batch.size() ? gfn::learnedLogZ(*model_) : 0;

    std::vector<Answer> answers;
    for (std::int64_t first = 0; const Request& request : batch) {
        Answer& answer = answers.emplace_back(Answer{.logZ = logZ});
        if (!request.inputs.states.defined()) continue;
        const std::int64_t count = request.inputs.states.size(0);
        answer.outputs.forward = outputs.forward.narrow(0, first, count);
        if (outputs.carry.defined()) answer.outputs.carry = outputs.carry.narrow(0, first, count);
        first += count;
    }
    return answers;
}

}  // namespace gfnprof::workers
