#include "fused/autograd_loss.h"

#include <ATen/ATen.h>

#include "fused/autograd_node.h"
#include "fused/losses.h"
#include "fused/tensors.h"

namespace gfnprof::fused {

gfn::LossFunction fusedLoss(const gfn::Model& model) {
    const auto kernel = std::make_shared<LossKernel>(model.objective(), model.workload().shape().maxSteps);
    return [kernel](const gfn::Scores& scores, const at::Tensor& logZ, const gfn::Objective& /*objective*/) {
        const auto zerosLike = [](const at::Tensor& input) {
            return input.defined() ? at::zeros(input.sizes()) : input;
        };
        const TensorList gradients{zerosLike(scores.logPf), zerosLike(scores.logF), zerosLike(scores.logExit),
                                   zerosLike(logZ), zerosLike(scores.logInflow)};
        const double value =
            (*kernel)({scores.lengths.const_data_ptr<Index>(), scores.logReward.const_data_ptr<float>(),
                       matrixOf(scores.logPf), matrixOf(scores.logPb), matrixOf(scores.logF), matrixOf(scores.logExit),
                       matrixOf(scores.stateLogReward), matrixOf(scores.logInflow)},
                      logZ.defined() ? *logZ.const_data_ptr<float>() : 0,
                      {matrixOf(gradients[0]), matrixOf(gradients[1]), matrixOf(gradients[2]),
                       logZ.defined() ? gradients[3].data_ptr<float>() : nullptr, matrixOf(gradients[4])});

        at::Tensor loss = at::scalar_tensor(value);
        attachNode("FusedLossBackward",
                   {scores.logPf, scores.logF, scores.logExit, logZ, scores.logInflow, scores.logPb}, {loss},
                   [gradients](const TensorList& incoming) {
                       TensorList result;
                       for (const at::Tensor& gradient : gradients)
                           result.push_back(gradient.defined() ? gradient * incoming[0] : gradient);
                       result.push_back(-result[0]);
                       return result;
                   });
        return loss;
    };
}

}  // namespace gfnprof::fused
