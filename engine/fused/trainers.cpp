#include "fused/trainers.h"

#include <utility>
#include <vector>

#include "fused/autograd_loss.h"
#include "fused/autograd_network.h"
#include "fused/capture/captured_pieces.h"
#include "fused/capture/fixed_shape_trainer.h"
#include "fused/step_trainer.h"

namespace gfnprof::fused {
namespace {

struct Pieces {
    std::unique_ptr<Recorder> recorder;
    gfn::LossFunction loss = gfn::loss;
    std::vector<std::unique_ptr<CompiledNetwork>> networks;
};

Pieces makePieces(const gfn::Model& model, Parts parts, std::unique_ptr<Recorder> recorder) {
    Pieces pieces{std::move(recorder)};
    if (parts.loss) pieces.loss = pieces.recorder ? capturedLoss(model, *pieces.recorder) : fusedLoss(model);
    for (std::size_t index = 0; parts.estimators && index < model.specs().size(); ++index) {
        if (pieces.recorder) {
            pieces.networks.push_back(std::make_unique<CapturedNetwork>(model, index, *pieces.recorder));
        } else {
            pieces.networks.push_back(std::make_unique<AutogradNetwork>(model, index));
        }
    }
    return pieces;
}

/// Eager training with compiled pieces. Compiled networks are in the model only while an iteration needs them.
class PiecewiseTrainer : public gfn::EagerTrainer {
public:
    PiecewiseTrainer(gfn::Model& model, Pieces pieces, gfn::Sampler sampler)
        : EagerTrainer(model, pieces.loss, std::move(sampler)), model_(&model), pieces_(std::move(pieces)) {}

    void sample(std::int64_t iteration) override {
        for (std::size_t index = 0; index < pieces_.networks.size(); ++index) {
            pieces_.networks[index]->beginIteration();
            model_->substitute(index, pieces_.networks[index].get());
        }
        EagerTrainer::sample(iteration);
    }

    void computeLoss() override {
        EagerTrainer::computeLoss();
        for (std::size_t index = 0; index < pieces_.networks.size(); ++index) model_->substitute(index, nullptr);
    }

private:
    gfn::Model* model_;
    Pieces pieces_;
};

}  // namespace

Parts partsOf(std::string_view mode) {
    const bool both = mode == "both" || mode == "step";
    return {both || mode == "estimators", both || mode == "loss", mode == "step"};
}

std::unique_ptr<gfn::Trainer> makeTrainer(gfn::Model& model, std::unique_ptr<Recorder> recorder, gfn::Sampler sampler) {
    const Parts parts = partsOf(model.config()[opt::compile]);
    if (parts.step && recorder) return std::make_unique<FixedShapeTrainer>(model, std::move(recorder));
    if (parts.step) return std::make_unique<StepTrainer>(model);

    const bool records = recorder != nullptr;
    auto trainer =
        std::make_unique<PiecewiseTrainer>(model, makePieces(model, parts, std::move(recorder)), std::move(sampler));
    if (records) {
        // Pieces are recorded on first use. This rehearsal, which changes no weight, makes that part of compiling.
        trainer->sample(0);
        trainer->replay(0, true);
        trainer->computeLoss();
        trainer->backward();
    }
    return trainer;
}

}  // namespace gfnprof::fused
