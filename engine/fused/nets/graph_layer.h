#pragma once

#include "fused/nets/layers.h"

namespace gfnprof::fused {

/// One layer of the graph network: two graph convolutions, a root term, an MLP on each half, and LayerNorm. Node j of
/// the graph in row r is row r·n + j of its tables.
class GraphLayer {
public:
    struct SharedNorm {
        Weight* weight;
        Weight* bias;
    };

    /// The `first` layer's input is the node embedding. That is the same for every graph, and is transformed only once.
    GraphLayer(Weights& weights, const std::string& name, const gfn::GraphSpec& spec, SharedNorm norm, Index capacity,
               bool first);

    void forward(Matrix adjacency, Matrix input, Range rows);
    /// From `gradient`, which it uses up. The first layer adds to `inputGradient`; the others overwrite it.
    void backward(Matrix adjacency, Matrix input, Range rows, Matrix inputGradient);

    Table output;
    Table gradient;

private:
    /// A linear map of the input, with the gradient of its result.
    struct Term {
        Projection projection;
        Weight* bias;
        Table value;
        Table gradient;
    };

    Term makeTerm(Weights& weights, const std::string& name, Index capacity) const;
    Range inputRows(Range rows) const { return first_ ? Range{0, nodes_} : rows.times(nodes_); }
    /// Calls `visit(term, source row, target row, coefficient)` for every summand of one graph's convolution.
    template <typename Visit>
    void forEachSummand(const float* adjacency, Index row, const Visit& visit);

    Index nodes_;
    Index width_;
    bool first_;
    Index transformedVersion_ = -1;
    Term incoming_;
    Term outgoing_;
    Term root_;
    Table bias_;
    Table mixed_;
    Stack firstHalf_;
    Stack secondHalf_;
    Table firstHalfGradient_;
    Table secondHalfGradient_;
    LayerNorm norm_;
};

}  // namespace gfnprof::fused
