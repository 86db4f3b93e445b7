#pragma once

#include <memory>

#include "gfn/model.h"
#include "gfn/trainer.h"
#include "record/events.h"

namespace gfnprof::native {

/// The trainer of the model's compile mode on its device.
std::unique_ptr<gfn::Trainer> trainerFor(gfn::Model& model);

/// A model in training from its seed, with the clock around each iteration.
class Session {
public:
    Session(const Values& config, c10::Device device);

    /// Without the error against eager.
    const Prepared& prepared() const { return prepared_; }
    Iteration iterate(std::int64_t index);
    /// With the weights as they are now.
    gfn::Model& currentModel();

private:
    c10::Device device_;
    Prepared prepared_;
    std::unique_ptr<gfn::Model> model_;
    std::unique_ptr<gfn::Trainer> trainer_;
};

}  // namespace gfnprof::native
