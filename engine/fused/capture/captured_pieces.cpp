#include "fused/capture/captured_pieces.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

namespace gfnprof::fused {
namespace {

using Tensors = CapturedFunction::Tensors;

/// Adds zeros to a matrix. A row of zeros is a state of every environment.
at::Tensor paddedTo(const at::Tensor& matrix, std::int64_t dim, std::int64_t size) {
    if (!matrix.defined() || matrix.size(dim) == size) return matrix;
    const std::int64_t missing = size - matrix.size(dim);
    return at::constant_pad_nd(matrix, {0, dim == 1 ? missing : 0, 0, dim == 0 ? missing : 0});
}

}  // namespace

gfn::LossFunction capturedLoss(const gfn::Model& model, Recorder& recorder) {
    const auto recording = std::make_shared<std::unique_ptr<CapturedFunction>>();
    const std::int64_t maxSteps = model.workload().shape().maxSteps;
    return [recording, maxSteps, &recorder](const gfn::Scores& scores, const at::Tensor& logZ,
                                            const gfn::Objective& objective) {
        Tensors inputs{logZ, scores.lengths, scores.logReward};
        for (const at::Tensor& table :
             {scores.logPf, scores.logPb, scores.logF, scores.logExit, scores.stateLogReward, scores.logInflow}) {
            inputs.push_back(paddedTo(table, 1, maxSteps));
        }
        if (!*recording) {
            const auto function = [objective](const Tensors& x) {
                return Tensors{gfn::loss({x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8]}, x[0], objective)};
            };
            *recording =
                std::make_unique<CapturedFunction>(recorder, "CapturedLossBackward", function, inputs, Tensors{});
        }
        return (**recording)(inputs).front();
    };
}

CapturedNetwork::CapturedNetwork(const gfn::Model& model, std::size_t index, Recorder& recorder)
    : eager_(&model.network(index)),
      recorder_(&recorder),
      rowsAtStep_(std::max(model.objective().batchSize,
                           model.workload().shape().keepsLogProbs ? model.objective().replaySize : 0)),
      rowsInLoss_(model.mostRowsInLoss()),
      runsAtEveryStep_(index == 0 && model.workload().shape().keepsLogProbs) {
    for (const gfn::Parameter& parameter : model.parameters().all()) {
        if (parameter.name.starts_with(model.specs()[index].name + ".")) parameters_.push_back(parameter.value);
    }
}

std::int64_t CapturedNetwork::rowsComputed(std::int64_t /*states*/) const {
    const bool sampling = runsAtEveryStep_ || !c10::GradMode::is_enabled();
    return sampling ? rowsAtStep_ : rowsInLoss_;
}

gfn::Outputs CapturedNetwork::forward(const gfn::Inputs& inputs, gfn::Heads heads) {
    const std::int64_t count = inputs.states.size(0);
    Tensors padded;
    for (const at::Tensor& input : {inputs.states, inputs.carry, inputs.noise})
        padded.push_back(paddedTo(input, 0, rowsComputed(count)));

    auto& recording = recordings_[c10::GradMode::is_enabled() ? differentiableCalls_++ : -1];
    if (!recording) {
        const auto function = [network = eager_, heads](const Tensors& x) {
            const gfn::Outputs outputs = network->forward({x[0], x[1], x[2]}, heads);
            return Tensors{outputs.forward, outputs.backward, outputs.flow, outputs.carry};
        };
        recording =
            std::make_unique<CapturedFunction>(*recorder_, "CapturedNetworkBackward", function, padded, parameters_);
    }
    Tensors outputs = (*recording)(padded);
    for (at::Tensor& output : outputs) output = output.defined() ? output.narrow(0, 0, count) : output;
    return {{outputs[0], outputs[1], outputs[2]}, outputs[3]};
}

}  // namespace gfnprof::fused
