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
/// The kernels flush what is nearly denormal to zero, so no scale is taken to be smaller than this.
constexpr double kUnderflow = 1e-20;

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

class Comparison {
public:
    Comparison(gfn::Trainer& candidate, gfn::Model& eagerModel)
        : candidate_(&candidate), model_(&eagerModel), eager_(eagerModel) {}

    /// Both start from the candidate's state, so that rounding cannot add up over iterations.
    void compareIteration(std::int64_t iteration) {
        gfn::TrainingState before = eager_.state();
        for (const auto& [name, tensor] : candidate_->state()) before[name] = before.at(name).copy_(tensor).clone();
        candidate_->sample(iteration);
        candidate_->computeLoss();
        candidate_->backward();
        eager_.replay(iteration, candidate_->actions());
        eager_.computeLoss();
        eager_.backward();

        const double loss = eager_.result().loss;
        if (!std::isfinite(loss))
            throw std::runtime_error("the loss of the first batches is not finite, in eager mode too");
        note(std::abs(candidate_->result().loss - loss), std::abs(loss), "the loss");
        compareGradients();
        compareUpdate(before);
    }

    const Difference& worst() const { return worst_; }

private:
    void compareGradients() {
        gfn::Gradients expected = eager_.gradients();
        gfn::Gradients actual = candidate_->gradients();
        double whole = 0;
        for (const auto& entry : expected) whole = std::hypot(whole, normOf(entry.second));
        for (const gfn::Parameter& parameter : model_->parameters().all()) {
            // Adam would magnify the rounding of small gradients, so both updates get the candidate's.
            parameter.value.mutable_grad() =
                actual.contains(parameter.name) ? actual.at(parameter.name).clone() : at::Tensor();
            const at::Tensor zeros = at::zeros_like(parameter.value);
            const at::Tensor& reference = expected.emplace(parameter.name, zeros).first->second;
            const at::Tensor& computed = actual.emplace(parameter.name, zeros).first->second;
            note(normOf(computed - reference), std::max(normOf(reference), kSmallShare * whole),
                 "the gradient of " + parameter.name);
        }
    }

    void compareUpdate(const gfn::TrainingState& before) {
        // Eager clips by a norm that it adds up in float32, which for a layer of 4096 × 4096 is off by 1e-3.
        double exactNorm = 0;
        double eagerNorm = 0;
        for (const auto& entry : eager_.gradients()) {
            exactNorm = std::hypot(exactNorm, normOf(entry.second));
            eagerNorm = std::hypot(eagerNorm, at::_foreach_norm({entry.second}).front().item<double>());
        }
        const double allowance = 3 * std::abs(eagerNorm - exactNorm) / std::max(exactNorm, kUnderflow);

        candidate_->update();
        eager_.update();
        const gfn::TrainingState expected = eager_.state();
        for (const auto& [name, computed] : candidate_->state()) {
            const at::Tensor& reference = expected.at(name);
            const double scale =
                std::max({normOf(reference - before.at(name)), kSmallShare * normOf(reference), kUnderflow});
            note(std::fdim(normOf(computed - reference), allowance * scale), scale, "the update of " + name);
        }
    }

    void note(double difference, double scale, const std::string& where) {
        double error = difference == 0 ? 0 : difference / scale;
        if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
        // What follows a fault is wrong too, so the first that is too large is the one to name.
        if (error > worst_.relativeError && worst_.relativeError <= kMaxRelativeError) worst_ = {error, where};
    }

    gfn::Trainer* candidate_;
    gfn::Model* model_;
    gfn::EagerTrainer eager_;
    Difference worst_;
};

}  // namespace

Difference differenceFromEager(Values config, at::Device device, const TrainerFactory& makeCandidate, int attempt) {
    // Rates do not choose code, but one that is too large would leave the second iteration nothing but overflow.
    for (const RealKey& rate : {opt::lr, opt::lrLogz, opt::lrLogf})
        config.set(rate, std::min(config[rate], Values()[rate]));
    gfn::Model candidateModel(config, device);
    gfn::Model eagerModel(config, device);
    if (attempt > 0) nudge(candidateModel, attempt);
    const std::unique_ptr<gfn::Trainer> candidate = makeCandidate(candidateModel);
    Comparison comparison(*candidate, eagerModel);
    // The second iteration meets what the first has left: changed weights, Adam's moments and used buffers.
    comparison.compareIteration(0);
    comparison.compareIteration(1);
    return comparison.worst();
}

Difference checkAgainstEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate) {
    // A ReLU whose input is zero to within rounding may be on in one mode and off in the other, and both gradients are
    // right. Slightly different weights step off that kink, whereas a fault stays.
    Difference difference;
    for (int attempt = 0; attempt < 3; ++attempt) {
        difference = differenceFromEager(config, device, makeCandidate, attempt);
        if (difference.relativeError <= kMaxRelativeError) break;
    }
    return difference;
}

}  // namespace gfnprof::fused
