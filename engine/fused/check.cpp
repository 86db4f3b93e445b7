#include "fused/check.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "gfn/eager_trainer.h"
#include "gfn/float64.h"

namespace gfnprof::fused {
namespace {

/// A gradient smaller than this share of the whole is what is left after its terms cancel. Its error is measured
/// against this share instead of against itself.
constexpr double kSmallShare = 1e-2;
/// The kernels flush what is nearly denormal to zero, so no scale is taken to be smaller than this.
constexpr double kUnderflow = 1e-20;
/// Two float32 programs that add in different orders have errors of one size, but not equal ones.
constexpr double kMostTimesEagersError = 4;
/// However large eager's own error is, a candidate with more than this could hide a fault.
constexpr double kMostRounding = 1e-2;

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

void note(Difference& worst, const Difference& found) {
    // What follows a fault is wrong too, so the first that is too large is the one to name.
    if (found.relativeError > worst.relativeError && worst.relativeError <= kMaxRelativeError) worst = found;
}

Difference relativeTo(double scale, double difference, std::string where) {
    const double error = difference == 0 ? 0 : difference / scale;
    return {std::isnan(error) ? std::numeric_limits<double>::infinity() : error, std::move(where)};
}

/// Gives the error of the loss, and then that of each parameter's gradient.
std::vector<Difference> errorsOf(const gfn::LossAndGradients& actual, const gfn::LossAndGradients& expected,
                                 const gfn::Parameters& parameters) {
    std::vector<Difference> errors{
        relativeTo(std::abs(expected.loss), std::abs(actual.loss - expected.loss), "the loss")};
    double whole = 0;
    for (const auto& entry : expected.gradients) whole = std::hypot(whole, normOf(entry.second));
    for (const gfn::Parameter& parameter : parameters.all()) {
        const auto gradientIn = [&](const gfn::Gradients& all) {
            return all.contains(parameter.name) ? all.at(parameter.name).cpu() : at::zeros(parameter.value.sizes());
        };
        const at::Tensor reference = gradientIn(expected.gradients);
        errors.push_back(relativeTo(std::max(normOf(reference), kSmallShare * whole),
                                    normOf(gradientIn(actual.gradients) - reference),
                                    "the gradient of " + parameter.name));
    }
    return errors;
}

class Comparison {
public:
    Comparison(gfn::Trainer& candidate, gfn::Model& eagerModel, RoomCheck requireRoom)
        : candidate_(&candidate), model_(&eagerModel), eager_(eagerModel), requireRoom_(std::move(requireRoom)) {}

    /// Both start from the candidate's state, so that rounding cannot add up over iterations.
    void compareIteration(std::int64_t iteration) {
        gfn::TrainingState before = eager_.state();
        for (const auto& [name, tensor] : candidate_->state()) before[name] = before.at(name).copy_(tensor).clone();
        eager_.restore(before);
        candidate_->sample(iteration);
        candidate_->replay(iteration, true);
        candidate_->computeLoss();
        candidate_->backward();
        if (requireRoom_) requireRoom_(static_cast<double>(candidate_->result().transitions));
        eager_.follow(iteration, candidate_->actions().slice(0, 0, model_->objective().batchSize));
        eager_.replay(iteration, true);
        eager_.computeLoss();
        eager_.backward();

        if (!std::isfinite(eager_.result().loss))
            throw std::runtime_error("the loss of the first batches is not finite, in eager mode too");
        compareGradients(iteration);
        compareUpdate(before);
    }

    const CheckResult& result() const { return result_; }

private:
    void compareGradients(std::int64_t iteration) {
        const gfn::Parameters& parameters = model_->parameters();
        const gfn::LossAndGradients expected{eager_.result().loss, eager_.gradients()};
        const gfn::LossAndGradients actual{candidate_->result().loss, candidate_->gradients()};
        Difference worst;
        for (const Difference& error : errorsOf(actual, expected, parameters)) note(worst, error);
        if (worst.relativeError <= kMaxRelativeError) {
            note(result_, worst);
        } else if (result_.agrees) {
            if (requireRoom_) requireRoom_(2 * static_cast<double>(candidate_->result().transitions));
            const gfn::LossAndGradients exact = gfn::inFloat64(*model_, iteration, candidate_->actions());
            const auto largestError = [&](const gfn::LossAndGradients& side) {
                return std::ranges::max(errorsOf(side, exact, parameters), {}, &Difference::relativeError);
            };
            const Float64Errors errors{largestError(actual), largestError(expected)};
            result_ = {worst, errors, errors.isRounding()};
        }
        for (const gfn::Parameter& parameter : parameters.all()) {
            // Adam would magnify the rounding of small gradients, so both updates get the candidate's.
            const auto gradient = actual.gradients.find(parameter.name);
            parameter.value.mutable_grad() =
                gradient != actual.gradients.end() ? gradient->second.clone() : at::Tensor();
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
        if (model_->objective().clipsGradients() && eagerNorm * eagerNorm > std::numeric_limits<float>::max())
            throw std::runtime_error("the norm of the first gradients overflows float32, in eager mode too");
        const double allowance = 3 * std::abs(eagerNorm - exactNorm) / std::max(exactNorm, kUnderflow);

        candidate_->update();
        eager_.update();
        const gfn::TrainingState expected = eager_.state();
        for (const auto& [name, computed] : candidate_->state()) {
            const at::Tensor reference = expected.at(name).to(at::kFloat);
            const double scale =
                std::max({normOf(reference - before.at(name)), kSmallShare * normOf(reference), kUnderflow});
            const Difference error =
                relativeTo(scale, std::fdim(normOf(computed - reference), allowance * scale), "the update of " + name);
            if (error.relativeError > kMaxRelativeError && result_.agrees) result_ = {error, std::nullopt, false};
            note(result_, error);
        }
    }

    gfn::Trainer* candidate_;
    gfn::Model* model_;
    gfn::EagerTrainer eager_;
    RoomCheck requireRoom_;
    CheckResult result_;
};

}  // namespace

bool Float64Errors::isRounding() const {
    return candidate.relativeError <=
           std::clamp(kMostTimesEagersError * eager.relativeError, kMaxRelativeError, kMostRounding);
}

CheckResult differenceFromEager(Values config, at::Device device, const TrainerFactory& makeCandidate, int attempt,
                                const RoomCheck& requireRoom) {
    // Rates do not choose code, but one that is too large would leave the second iteration nothing but overflow.
    for (const RealKey& rate : {opt::lr, opt::lrLogz, opt::lrLogf})
        config.set(rate, std::min(config[rate], Values()[rate]));
    gfn::Model candidateModel(config, device);
    gfn::Model eagerModel(config, device);
    if (attempt > 0) nudge(candidateModel, attempt);
    const std::unique_ptr<gfn::Trainer> candidate = makeCandidate(candidateModel);
    Comparison comparison(*candidate, eagerModel, requireRoom);
    // The second iteration meets what the first has left: changed weights, Adam's moments and used buffers.
    comparison.compareIteration(0);
    comparison.compareIteration(1);
    return comparison.result();
}

CheckResult checkAgainstEager(const Values& config, at::Device device, const TrainerFactory& makeCandidate,
                              const RoomCheck& requireRoom) {
    // A ReLU whose input is zero to within rounding may be on in one mode and off in the other, and both gradients are
    // right. Slightly different weights step off that kink, whereas a fault stays.
    CheckResult result;
    for (int attempt = 0; attempt < 3; ++attempt) {
        result = differenceFromEager(config, device, makeCandidate, attempt, requireRoom);
        if (result.agrees) break;
    }
    return result;
}

}  // namespace gfnprof::fused
