#include "fused/autograd_network.h"

#include <ATen/ATen.h>

#include "fused/autograd_node.h"
#include "fused/parallel.h"
#include "fused/tensors.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

AutogradNetwork::AutogradNetwork(const gfn::Model& model, std::size_t index)
    : parameters_(&model.parameters()),
      recurrent_(std::holds_alternative<gfn::LstmSpec>(model.specs()[index].body)),
      states_(model.mostRowsInLoss(), model.workload().shape().stateSize),
      noise_(states_.rows, model.dropoutDraws()),
      parents_(states_.rows),
      twin_(
          makeNetwork({model.specs()[index], model.specs()[index].among({true, true, true}), states_.rows}, weights_)) {
    for (const Weight& weight : weights_) tensors_.push_back(parameters_->named(weight.name));
}

void AutogradNetwork::beginIteration() {
    const Scope scope("fused::load_weights");
    loadWeights(*parameters_, weights_);
    rowsKept_ = 0;
    nodesPending_ = 0;
}

gfn::Outputs AutogradNetwork::forward(const gfn::Inputs& inputs, gfn::Heads heads) {
    const Scope scope("fused::network");
    const Range rows{rowsKept_, rowsKept_ + inputs.states.size(0)};
    TORCH_CHECK(rows.end <= states_.rows, "a fused network was given more states than one iteration has");
    copyRows(matrixOf(inputs.states.contiguous()), states_[rows]);
    if (inputs.noise.defined()) copyRows(matrixOf(inputs.noise.contiguous()), noise_[rows]);
    // Doubles, because a carry must be floating-point to order the backward pass, and row numbers can be large.
    const double* carried = inputs.carry.defined() ? inputs.carry.const_data_ptr<double>() : nullptr;
    for (Index i = 0; i < rows.size(); ++i)
        parents_[rows.begin + i] = carried != nullptr ? static_cast<Index>(carried[i]) : -1;
    withTeamIf(rows.size() >= kMinSharedBatch, [&] { twin_->forward(input(), rows, heads); });

    gfn::Outputs outputs;
    for (const gfn::Head head : gfn::kHeads) {
        if (heads[head]) outputs[head] = toTensor(twin_->outputs[head][rows]);
    }
    if (recurrent_) outputs.carry = at::arange(rows.begin, rows.end, at::kDouble).unsqueeze(1);
    if (!c10::GradMode::is_enabled()) return outputs;

    rowsKept_ = rows.end;
    ++nodesPending_;
    TensorList sources = tensors_;
    sources.push_back(inputs.carry);
    attachNode("FusedNetworkBackward", sources, {outputs.forward, outputs.backward, outputs.flow, outputs.carry},
               [this, rows, heads](const TensorList& gradients) { return backward(rows, heads, gradients); });
    return outputs;
}

TensorList AutogradNetwork::backward(Range rows, gfn::Heads heads, const TensorList& gradients) {
    for (const gfn::Head head : gfn::kHeads) {
        if (!heads[head]) continue;
        const at::Tensor& gradient = gradients[static_cast<std::size_t>(head)];
        if (gradient.defined()) {
            copyRows(matrixOf(gradient.contiguous()), twin_->gradients[head][rows]);
        } else {
            twin_->gradients[head][rows].zero();
        }
    }
    withTeamIf(rows.size() >= kMinSharedBatch, [&] { twin_->backward(input(), rows, heads); });

    // A network that ran at every step has a node for each. Their gradients add up in the twin, and the last hands
    // over the sum.
    TensorList result(tensors_.size() + 1);
    if (--nodesPending_ > 0) return result;
    std::size_t index = 0;
    for (const Weight& weight : weights_) {
        storeTable(weight, weight.gradient, result[index] = at::empty(tensors_[index].sizes()));
        weight.gradient.zero();
        ++index;
    }
    return result;
}

}  // namespace gfnprof::fused
