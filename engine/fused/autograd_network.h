#pragma once

#include <memory>

#include "fused/compiled_network.h"
#include "fused/nets/network.h"
#include "gfn/model.h"

namespace gfnprof::fused {

/// One of a model's networks as a single autograd node on the model's own parameters, on the CPU.
class AutogradNetwork : public CompiledNetwork {
public:
    AutogradNetwork(const gfn::Model& model, std::size_t index);

    void beginIteration() override;
    /// The carry is a column of row numbers, as the recurrent state itself stays in the twin.
    gfn::Outputs forward(const gfn::Inputs& inputs, gfn::Heads heads) override;

private:
    StateRows input() const { return {states_, parents_.data(), noise_}; }
    std::vector<at::Tensor> backward(Range rows, gfn::Heads heads, const std::vector<at::Tensor>& gradients);

    const gfn::Parameters* parameters_;
    bool recurrent_;
    Table states_;
    Table noise_;
    Buffer<Index> parents_;
    Weights weights_;
    std::unique_ptr<fused::Network> twin_;
    std::vector<at::Tensor> tensors_;  ///< The parameter of each weight.
    Index rowsKept_ = 0;
    Index nodesPending_ = 0;
};

}  // namespace gfnprof::fused
