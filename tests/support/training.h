#pragma once

#include <ATen/ATen.h>

#include <cmath>
#include <vector>

#include "fused/trainers.h"

namespace gfnprof::test {

/// Runs the work again at each replay. With it, all that builds on a recorder can be tested without a GPU.
class Rerunner : public fused::Recorder {
public:
    fused::Work record(const fused::Work& work) override {
        work();
        return work;
    }
};

inline gfn::IterationResult iterate(gfn::Trainer& trainer, std::int64_t iteration) {
    trainer.sample(iteration);
    trainer.replay(iteration, true);
    trainer.computeLoss();
    trainer.backward();
    trainer.update();
    return trainer.result();
}

/// Whether a compiled case, left to itself, samples eager's trajectories and has its losses for some iterations.
inline bool followsEager(Values config, std::unique_ptr<fused::Recorder> recorder = nullptr) {
    gfn::Model model(config, at::kCPU);
    const auto trainer = fused::makeTrainer(model, std::move(recorder));
    config.set(opt::compile, "eager");
    gfn::Model eagerModel(config, at::kCPU);
    const auto eager = fused::makeTrainer(eagerModel);
    for (std::int64_t iteration = 0; iteration < 4; ++iteration) {
        const gfn::IterationResult expected = iterate(*eager, iteration);
        const gfn::IterationResult actual = iterate(*trainer, iteration);
        const at::Tensor actions = eager->actions();
        const bool lossesAgree =
            std::isfinite(expected.loss) && std::abs(actual.loss - expected.loss) <= 1e-3 * expected.loss;
        if (actual.transitions != expected.transitions || !lossesAgree) return false;
        if (!at::allclose(trainer->actions().slice(1, 0, actions.size(1)), actions, 0, 1e-3)) return false;
        // Some gradients of log_variance cancel exactly, and Adam makes whole steps of their rounding.
        if (config[opt::loss] == "log_variance") trainer->restore(eager->state());
    }
    return true;
}

}  // namespace gfnprof::test
