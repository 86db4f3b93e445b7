#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "gfn/architecture.h"
#include "gfn/parameters.h"

namespace gfnprof::gfn {

/// One row per state.
struct Inputs {
    at::Tensor states;
    at::Tensor carry;         ///< Of a recurrent network, from the parent state. Undefined at the start.
    at::Tensor noise;         ///< Uniform draws for dropout. Undefined for none.
    at::Tensor trajectories;  ///< Whose each row is, while sampling. No network reads it.
};

/// Heads that were not asked for are undefined. `flow` has one column.
struct Outputs : PerHead<at::Tensor> {
    at::Tensor carry;
};

class Network {
public:
    virtual ~Network() = default;
    /// `heads` are among those that the network has.
    virtual Outputs forward(const Inputs& inputs, Heads heads) = 0;
    /// How many rows `forward` computes for this many states.
    virtual std::int64_t rowsComputed(std::int64_t states) const { return states; }
    /// About how many numbers a forward pass computes for one state.
    virtual double activationsPerRow() const = 0;
};

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const MlpSpec& body, Parameters& parameters);
std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const LstmSpec& body, Parameters& parameters);
std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const TransformerSpec& body, Parameters& parameters);
std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const DriftSpec& body, Parameters& parameters);
std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const GraphSpec& body, Parameters& parameters);

}  // namespace gfnprof::gfn
