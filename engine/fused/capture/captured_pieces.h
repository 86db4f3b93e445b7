#pragma once

// Compile modes `loss` and `estimators` as recorded pieces. Their inputs are padded to fixed shapes.

#include <map>
#include <memory>

#include "fused/capture/captured_function.h"
#include "fused/compiled_network.h"
#include "gfn/eager_trainer.h"

namespace gfnprof::fused {

/// The recorder must outlive the function.
gfn::LossFunction capturedLoss(const gfn::Model& model, Recorder& recorder);

class CapturedNetwork : public CompiledNetwork {
public:
    CapturedNetwork(const gfn::Model& model, std::size_t index, Recorder& recorder);

    void beginIteration() override { differentiableCalls_ = 0; }
    gfn::Outputs forward(const gfn::Inputs& inputs, gfn::Heads heads) override;
    std::int64_t rowsComputed(std::int64_t states) const override;

private:
    gfn::Network* eager_;
    Recorder* recorder_;
    CapturedFunction::Tensors parameters_;
    std::int64_t rowsAtStep_;
    std::int64_t rowsInLoss_;
    bool runsAtEveryStep_;
    /// One recording serves all calls without gradients, as key −1. Each other call of an iteration has its own.
    std::map<int, std::unique_ptr<CapturedFunction>> recordings_;
    int differentiableCalls_ = 0;
};

}  // namespace gfnprof::fused
