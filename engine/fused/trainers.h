#pragma once

#include <memory>
#include <string_view>

#include "fused/capture/recorder.h"
#include "gfn/eager_trainer.h"

namespace gfnprof::fused {

/// What a compile mode compiles.
struct Parts {
    bool estimators = false;
    bool loss = false;
    bool step = false;
};

Parts partsOf(std::string_view mode);

/// The trainer for the model's compile mode, eager included. Its compiled parts are recordings if there is a recorder,
/// and otherwise CPU kernels. The model must outlive it. Mode `step` has no use for a sampler.
std::unique_ptr<gfn::Trainer> makeTrainer(gfn::Model& model, std::unique_ptr<Recorder> recorder = nullptr,
                                          gfn::Sampler sampler = {});

}  // namespace gfnprof::fused
