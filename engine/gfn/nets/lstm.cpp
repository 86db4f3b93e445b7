#include <ATen/ATen.h>

#include <cmath>
#include <vector>

#include "gfn/nets/layers.h"

namespace gfnprof::gfn {
namespace {

/// One step of the LSTM. The carry is each layer's hidden state and cell, side by side.
class Lstm : public Network {
public:
    Lstm(const NetworkSpec& spec, const LstmSpec& body, Parameters& parameters)
        : spec_(body),
          embedding_(parameters.normal(spec.name + ".embedding", {body.tokens, body.embedding}, Rate::Policy)),
          cells_(makeCells(spec.name, body, parameters)),
          heads_(parameters, spec, body.hidden) {}

    Outputs forward(const Inputs& inputs, Heads heads) override {
        at::Tensor x = at::embedding(embedding_, lastTokens(inputs.states));
        std::vector<at::Tensor> carry =
            (inputs.carry.defined() ? inputs.carry : x.new_zeros({x.size(0), spec_.carrySize()}))
                .split(spec_.hidden, 1);
        for (std::size_t layer = 0; layer < cells_.size(); ++layer) {
            if (layer > 0 && inputs.noise.defined()) {
                const auto first = static_cast<std::int64_t>(layer - 1) * spec_.hidden;
                x = x * (inputs.noise.narrow(1, first, spec_.hidden) >= spec_.dropout) / (1 - spec_.dropout);
            }
            const Cell& cell = cells_[layer];
            at::Tensor& hidden = carry[2 * layer];
            at::Tensor& memory = carry[(2 * layer) + 1];
            std::tie(hidden, memory) = at::lstm_cell(x, {hidden, memory}, cell.inputWeight, cell.hiddenWeight,
                                                     cell.inputBias, cell.hiddenBias);
            x = hidden;
        }
        Outputs outputs = heads_(x, heads);
        outputs.carry = at::cat(carry, 1);
        return outputs;
    }

    double activationsPerRow() const override {
        return static_cast<double>(spec_.embedding + (14 * spec_.layers * spec_.hidden));
    }

private:
    struct Cell {
        at::Tensor inputWeight;
        at::Tensor inputBias;
        at::Tensor hiddenWeight;
        at::Tensor hiddenBias;
    };

    static std::vector<Cell> makeCells(const std::string& name, const LstmSpec& body, Parameters& parameters) {
        std::vector<Cell> cells;
        const std::int64_t gates = 4 * body.hidden;
        for (std::int64_t layer = 0; layer < body.layers; ++layer) {
            const auto draw = [&](const char* part, at::IntArrayRef shape) {
                return parameters.uniform(name + ".lstm." + std::to_string(layer) + part, shape,
                                          1 / std::sqrt(body.hidden), Rate::Policy);
            };
            cells.push_back({draw(".input.weight", {gates, layer == 0 ? body.embedding : body.hidden}),
                             draw(".input.bias", {gates}), draw(".hidden.weight", {gates, body.hidden}),
                             draw(".hidden.bias", {gates})});
        }
        return cells;
    }

    at::Tensor lastTokens(const at::Tensor& states) const {
        const at::Tensor filled = (states >= 0).sum(1, true);
        const at::Tensor words = states.gather(1, (filled - 1).clamp_min(0)).to(at::kLong);
        return words.masked_fill(filled == 0, spec_.tokens - 1).squeeze(1);
    }

    LstmSpec spec_;
    at::Tensor embedding_;
    std::vector<Cell> cells_;
    LinearHeads heads_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const LstmSpec& body, Parameters& parameters) {
    return std::make_unique<Lstm>(spec, body, parameters);
}

}  // namespace gfnprof::gfn
