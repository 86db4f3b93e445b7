#include "fused/check.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>
#include <limits>

#include "gfn/eager_trainer.h"

namespace gfnprof::fused {
namespace {

/// A gradient smaller than this share of the whole is what is left after its terms cancel. Its error is measured
/// against this share instead of against itself.
constexpr double kSmallShare = 1e-2;

/// Moves every weight by a few parts in 100,000, in the same way for the same `attempt`.
void nudge(const gfn::Model& model, int attempt) {
    const at::Generator generator = at::detail::createCPUGenerator(static_cast<std::uint64_t>(attempt));
    for (const gfn::Parameter& parameter : model.parameters().all()) {
        parameter.value.detach().mul_((1 + 1e-4 * at::randn(parameter.value.sizes(), generator)).to(model.device()));
    }
}

double normOf(const at::Tensor& tensor) {
    return tensor.cpu().to(at::kDouble).norm().item<double>();
}

Difference compareOnce(const Values& config, at::Device device, const TrainerFactory& makeCandidate, int attempt) {
    gfn::Model candidateModel(config, device);
    gfn::Model eagerModel(config, device);
    if (attempt > 0) {
        nudge(candidateModel, attempt);
        nudge(eagerModel, attempt);
    }
    const std::unique_ptr<gfn::Trainer> candidate = makeCandidate(candidateModel);
    candidate->sample(0);
    candidate->computeLoss();
    candidate->backward();
    gfn::EagerTrainer eager(eagerModel);
    eager.replay(0, candidate->actions());
    eager.computeLoss();
    eager.backward();

    const double loss = eager.result().loss;
    if (!std::isfinite(loss)) throw std::runtime_error("the loss of the first batch is not finite, in eager mode too");
    Difference worst;
    const auto note = [&](double difference, double scale, const std::string& where) {
        double error = difference == 0 ? 0 : difference / scale;
        if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
        if (error > worst.relativeError) worst = {error, where};
    };
    note(std::abs(candidate->result().loss - loss), std::abs(loss), "the loss");

    gfn::Gradients expected = eager.gradients();
    gfn::Gradients actual = candidate->gradients();
    double whole = 0;
    for (const auto& entry : expected) whole = std::hypot(whole, normOf(entry.second));
    for (const gfn::Parameter& parameter : eagerModel.parameters().all()) {
        const at::Tensor zeros = at::zeros_like(parameter.value);
        const at::Tensor& reference = expected.emplace(parameter.name, zeros).first->second;
        const at::Tensor& computed = actual.emplace(parameter.name, zeros).first->second;
        note(normOf(computed - reference), std::max(normOf(reference), kSmallShare * whole),
             "the gradient of " + parameter.name);
    }
    return worst;
}

}  // namespace

Difference differenceFromEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate) {
    // A ReLU whose input is zero to within rounding may be on in one mode and off in the other, and both gradients are
    // right. Slightly different weights step off that kink, whereas a fault stays.
    Difference difference;
    for (int attempt = 0; attempt < 3; ++attempt) {
        difference = compareOnce(config, device, makeCandidate, attempt);
        if (difference.relativeError <= kMaxRelativeError) break;
    }
    return difference;
}

}  // namespace gfnprof::fused
