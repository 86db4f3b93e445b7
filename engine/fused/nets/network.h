#pragma once

#include <memory>
#include <stdexcept>

#include "fused/weights.h"
#include "gfn/architecture.h"

namespace gfnprof::fused {

/// The states of an iteration, one per row. A row comes after its parent.
struct StateRows {
    Matrix states;
    const Index* parents = nullptr;  ///< −1 for an initial state.
    Matrix noise;                    ///< Uniform draws for dropout, if there is any.
    /// For each row, an earlier one whose state differs in one number, or −1. It is null if states change all over.
    const Index* neighbours = nullptr;
};

struct NetworkPlan {
    gfn::NetworkSpec spec;
    gfn::Heads heads;    ///< Those that will be asked for.
    Index capacity = 0;  ///< The most rows.
};

/// The twin of a `gfn::Network`, with an explicit backward pass. It keeps the activations of every row, so that rows
/// can be added step by step while sampling and differentiated all at once.
class Network {
public:
    explicit Network(const NetworkPlan& plan);
    virtual ~Network() = default;

    virtual void forward(const StateRows& input, Range rows, gfn::Heads heads) = 0;
    /// Computes further heads for rows that have been through `forward`.
    virtual void addHeads(Range /*rows*/, gfn::Heads /*heads*/) {}
    /// From the `gradients` of `heads`, adds to the weights' gradients. A row's children must be among `rows` or done.
    virtual void backward(const StateRows& input, Range rows, gfn::Heads heads) = 0;

    gfn::PerHead<Table> outputs;
    gfn::PerHead<Table> gradients;
};

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::MlpSpec& body, Weights& weights);
std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::LstmSpec& body, Weights& weights);
std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::DriftSpec& body, Weights& weights);
std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::GraphSpec& body, Weights& weights);

inline std::unique_ptr<Network> makeNetwork(const NetworkPlan& /*plan*/, const gfn::TransformerSpec& /*body*/,
                                            Weights& /*weights*/) {
    throw std::invalid_argument("a transformer has no fused twin");
}

inline std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, Weights& weights) {
    return std::visit([&](const auto& body) { return makeNetwork(plan, body, weights); }, plan.spec.body);
}

inline Network::Network(const NetworkPlan& plan) {
    for (const gfn::Head head : gfn::kHeads) {
        if (!plan.heads[head]) continue;
        outputs[head] = Table(plan.capacity, plan.spec.widths[head]);
        gradients[head] = Table(plan.capacity, plan.spec.widths[head]);
    }
}

}  // namespace gfnprof::fused
