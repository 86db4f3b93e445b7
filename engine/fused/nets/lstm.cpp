#include <algorithm>

#include "fused/nets/layers.h"
#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

bool areInitial(const Index* parents, Range rows) {
    return std::all_of(parents + rows.begin, parents + rows.end, [](Index parent) { return parent < 0; });
}

/// One layer of the LSTM, on a tree of prefixes: a row takes its hidden state and cell from its parent.
class LstmLayer {
public:
    LstmLayer(Weights& weights, const std::string& name, Index in, Index width, Index capacity)
        : input(capacity, in),
          inputGradient(capacity, in),
          hidden(capacity, width),
          hiddenGradient(capacity, width),
          fromInput_(weights.matrix(name + ".input.weight", in, width, gfn::Rate::Policy, 4)),
          fromHidden_(weights.matrix(name + ".hidden.weight", width, width, gfn::Rate::Policy, 4)),
          inputBias_(&weights.vector(name + ".input.bias", width, gfn::Rate::Policy, 4)),
          hiddenBias_(&weights.vector(name + ".hidden.bias", width, gfn::Rate::Policy, 4)),
          bias_(1, inputBias_->value.cols),
          gates_(capacity, bias_.cols),
          gatesGradient_(capacity, bias_.cols),
          previousHidden_(capacity, width),
          previousHiddenGradient_(capacity, width),
          previousCell_(capacity, width),
          cell_(capacity, width),
          cellGradient_(capacity, width) {}

    /// The rows are all initial states or all children.
    void forward(const Index* parents, Range rows) {
        const bool first = areInitial(parents, rows);
        for (Index row = rows.begin; row < rows.end; ++row) {
            if (parents[row] < 0) {
                std::fill_n(previousHidden_[row], hidden.cols, 0.0F);
                std::fill_n(previousCell_[row], hidden.cols, 0.0F);
            } else {
                std::copy_n(hidden[parents[row]], hidden.cols, previousHidden_[row]);
                std::copy_n(cell_[parents[row]], hidden.cols, previousCell_[row]);
            }
        }
        hiddenGradient[rows].zero();
        cellGradient_[rows].zero();

        std::copy_n(inputBias_->value.data, bias_.cols, bias_.data);
        kernels().addScaled(bias_.data, hiddenBias_->value.data, 1, bias_.cols);
        fromInput_.forward(input[rows], gates_[rows], bias_.data);
        if (!first) fromHidden_.addForward(previousHidden_[rows], gates_[rows]);
        const Scope scope("fused::lstm_cell");
        parallelFor(rows, 1.5 * static_cast<double>(rows.size() * gates_.cols), 1,
                    [&](Range part) { kernels().lstmCell(tables(part), hidden[part]); });
    }

    /// Sends the gradient of rows that have all of theirs on to their parents.
    void backwardThroughTime(const Index* parents, Range rows) {
        {
            const Scope scope("fused::lstm_cell_backward");
            parallelFor(rows, 0.6 * static_cast<double>(rows.size() * gates_.cols), 1, [&](Range part) {
                kernels().lstmCellBackward(tables(part), hiddenGradient[part], cellGradient_[part],
                                           gatesGradient_[part]);
            });
        }
        if (areInitial(parents, rows)) return;
        fromHidden_.backwardInput(gatesGradient_[rows], previousHiddenGradient_[rows]);
        for (Index row = rows.begin; row < rows.end; ++row) {
            if (parents[row] < 0) continue;
            kernels().addScaled(hiddenGradient[parents[row]], previousHiddenGradient_[row], 1, hidden.cols);
            kernels().addScaled(cellGradient_[parents[row]], cellGradient_[row], 1, hidden.cols);
        }
    }

    /// After `backwardThroughTime` on all of the rows.
    void backward(Range rows) {
        fromInput_.backwardInput(gatesGradient_[rows], inputGradient[rows]);
        fromInput_.backwardWeights(input[rows], gatesGradient_[rows]);
        fromHidden_.backwardWeights(previousHidden_[rows], gatesGradient_[rows]);
        addColumnSums(gatesGradient_[rows], inputBias_->gradient.data);
        addColumnSums(gatesGradient_[rows], hiddenBias_->gradient.data);
    }

    Table input;
    Table inputGradient;
    Table hidden;
    Table hiddenGradient;

private:
    LstmTables tables(Range rows) const { return {gates_[rows], previousCell_[rows], cell_[rows]}; }

    Projection fromInput_;
    Projection fromHidden_;
    Weight* inputBias_;
    Weight* hiddenBias_;
    Table bias_;
    Table gates_;
    Table gatesGradient_;
    Table previousHidden_;
    Table previousHiddenGradient_;
    Table previousCell_;
    Table cell_;
    Table cellGradient_;
};

/// The longest run of rows at the start of `rows` in which none is another's parent.
Range firstGeneration(const Index* parents, Range rows) {
    const auto isInside = [&](Index parent) { return parent >= rows.begin; };
    return {rows.begin, std::find_if(parents + rows.begin, parents + rows.end, isInside) - parents};
}

/// The longest run of rows at the end of `rows` in which none is another's parent.
Range lastGeneration(const Index* parents, Range rows) {
    Index begin = rows.end;
    for (Index latestParent = -1; begin > rows.begin && begin - 1 > latestParent; --begin) {
        latestParent = std::max(latestParent, parents[begin - 1]);
    }
    return {begin, rows.end};
}

class Lstm : public Network {
public:
    Lstm(const NetworkPlan& plan, const gfn::LstmSpec& body, Weights& weights)
        : Network(plan),
          spec_(body),
          embedding_(&weights.rows(plan.spec.name + ".embedding", body.tokens, body.embedding, gfn::Rate::Policy)),
          heads_(weights, plan, body.hidden) {
        for (Index layer = 0; layer < body.layers; ++layer) {
            layers_.emplace_back(weights, plan.spec.name + ".lstm." + std::to_string(layer),
                                 layer == 0 ? body.embedding : body.hidden, body.hidden, plan.capacity);
        }
    }

    void forward(const StateRows& input, Range rows, gfn::Heads heads) override {
        for (Index row = rows.begin; row < rows.end; ++row) {
            std::copy_n(embedding_->value[lastToken(input.states[row])], spec_.embedding, layers_[0].input[row]);
        }
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            if (layer > 0) {
                layers_[layer].input[rows].zero();
                addWithDropout(input, rows, layer, layers_[layer - 1].hidden, layers_[layer].input);
            }
            for (Range left = rows; left.size() > 0;) {
                const Range generation = firstGeneration(input.parents, left);
                layers_[layer].forward(input.parents, generation);
                left.begin = generation.end;
            }
        }
        addHeads(rows, heads);
    }

    void addHeads(Range rows, gfn::Heads heads) override {
        heads_.forward(layers_.back().hidden, rows, heads, outputs);
    }

    void backward(const StateRows& input, Range rows, gfn::Heads heads) override {
        heads_.backward(layers_.back().hidden, rows, heads, gradients, layers_.back().hiddenGradient, true);
        for (std::size_t layer = layers_.size(); layer-- > 0;) {
            for (Range left = rows; left.size() > 0;) {
                const Range generation = lastGeneration(input.parents, left);
                layers_[layer].backwardThroughTime(input.parents, generation);
                left.end = generation.begin;
            }
            layers_[layer].backward(rows);
            if (layer > 0)
                addWithDropout(input, rows, layer, layers_[layer].inputGradient, layers_[layer - 1].hiddenGradient);
        }
        for (Index row = rows.begin; row < rows.end; ++row) {
            kernels().addScaled(embedding_->gradient[lastToken(input.states[row])], layers_[0].inputGradient[row], 1,
                                spec_.embedding);
        }
    }

private:
    Index lastToken(const float* state) const {
        const float* empty = std::partition_point(state, state + spec_.slots, [](float word) { return word >= 0; });
        return empty == state ? spec_.tokens - 1 : static_cast<Index>(empty[-1]);
    }

    /// Through the dropout before `layer`, which is its own transpose.
    void addWithDropout(const StateRows& input, Range rows, std::size_t layer, Matrix from, Matrix to) const {
        const auto dropout = static_cast<float>(spec_.dropout);
        for (Index row = rows.begin; row < rows.end; ++row) {
            if (spec_.dropoutDraws() == 0) {
                kernels().addScaled(to[row], from[row], 1, spec_.hidden);
                continue;
            }
            const float* noise = input.noise[row] + (static_cast<Index>(layer - 1) * spec_.hidden);
            for (Index i = 0; i < spec_.hidden; ++i)
                to[row][i] += noise[i] >= dropout ? from[row][i] / (1 - dropout) : 0;
        }
    }

    gfn::LstmSpec spec_;
    Weight* embedding_;
    LinearHeads heads_;
    std::vector<LstmLayer> layers_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::LstmSpec& body, Weights& weights) {
    return std::make_unique<Lstm>(plan, body, weights);
}

}  // namespace gfnprof::fused
