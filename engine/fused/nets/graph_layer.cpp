#include "fused/nets/graph_layer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "config/environments.h"
#include "fused/ops.h"
#include "fused/parallel.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

GraphLayer::GraphLayer(Weights& weights, const std::string& name, const gfn::GraphSpec& spec, SharedNorm norm,
                       Index capacity, bool first)
    : output(capacity * spec.nodes, spec.embedding),
      gradient(capacity * spec.nodes, spec.embedding),
      nodes_(spec.nodes),
      width_(spec.embedding),
      first_(first),
      incoming_(makeTerm(weights, name + ".in", capacity)),
      outgoing_(makeTerm(weights, name + ".out", capacity)),
      root_(makeTerm(weights, name + ".root", capacity)),
      bias_(1, width_),
      mixed_(output.rows, width_),
      firstHalf_(weights, name + ".first", width_ / 2, spec.halfBlocks(), output.rows),
      secondHalf_(weights, name + ".second", width_ / 2, spec.halfBlocks(), output.rows),
      firstHalfGradient_(output.rows, width_ / 2),
      secondHalfGradient_(output.rows, width_ / 2),
      norm_(*norm.weight, *norm.bias, output.rows) {}

GraphLayer::Term GraphLayer::makeTerm(Weights& weights, const std::string& name, Index capacity) const {
    const Index rows = inputRows({0, capacity}).size();
    return {Projection(weights.matrix(name + ".weight", width_, width_, gfn::Rate::Policy)),
            &weights.vector(name + ".bias", width_, gfn::Rate::Policy), Table(rows, width_), Table(rows, width_)};
}

template <typename Visit>
void GraphLayer::forEachSummand(const float* adjacency, Index row, const Visit& visit) {
    // g is the degree to the power −1/2, or 0.
    std::array<float, config::kMaxGraphNodes> inScales;
    std::array<float, config::kMaxGraphNodes> outScales;
    float* gIn = inScales.data();
    float* gOut = outScales.data();
    for (Index node = 0; node < nodes_; ++node) {
        float in = 0;
        float out = 0;
        for (Index other = 0; other < nodes_; ++other) {
            in += adjacency[(other * nodes_) + node];
            out += adjacency[(node * nodes_) + other];
        }
        gIn[node] = in > 0 ? 1 / std::sqrt(in) : 0;
        gOut[node] = out > 0 ? 1 / std::sqrt(out) : 0;
    }
    const Index target = row * nodes_;
    const Index source = first_ ? 0 : target;
    for (Index i = 0; i < nodes_; ++i) {
        visit(root_, source + i, target + i, 1.0F);
        for (Index j = 0; j < nodes_; ++j) {
            if (adjacency[(i * nodes_) + j] == 0) continue;
            if (gIn[i] > 0) visit(incoming_, source + i, target + j, gIn[i] * gIn[j] / 2);
            if (gOut[j] > 0) visit(outgoing_, source + j, target + i, gOut[i] * gOut[j] / 2);
        }
    }
}

void GraphLayer::forward(Matrix adjacency, Matrix input, Range rows) {
    const Range sources = inputRows(rows);
    const Range nodes = rows.times(nodes_);
    const Index half = width_ / 2;
    if (!first_ || transformedVersion_ != root_.bias->version) {
        transformedVersion_ = root_.bias->version;
        bias_.zero();
        for (const Term* term : {&incoming_, &outgoing_, &root_}) {
            term->projection.forward(input[sources], term->value[sources]);
            kernels().addScaled(bias_.data, term->bias->value.data, term == &root_ ? 1 : 0.5F, width_);
        }
    }
    {
        const Scope scope("fused::graph_convolution");
        forEach(rows, 0.5 * static_cast<double>(nodes_ * width_), [&](Index row) {
            for (Index node = 0; node < nodes_; ++node) std::copy_n(bias_.data, width_, mixed_[(row * nodes_) + node]);
            forEachSummand(adjacency[row], row, [&](const Term& term, Index source, Index target, float coefficient) {
                kernels().addScaled(mixed_[target], term.value[source], coefficient, width_);
            });
        });
    }
    firstHalf_.forward(mixed_.columns({0, half}), nodes);
    secondHalf_.forward(mixed_.columns({half, width_}), nodes);
    forEach(nodes, 0.2 * static_cast<double>(width_), [&](Index node) {
        std::copy_n(firstHalf_.output()[node], half, output[node]);
        std::copy_n(secondHalf_.output()[node], half, output[node] + half);
        if (!first_) kernels().addScaled(output[node], input[node], 1, width_);
    });
    norm_.forward(output, nodes);
}

void GraphLayer::backward(Matrix adjacency, Matrix input, Range rows, Matrix inputGradient) {
    const Range sources = inputRows(rows);
    const Range nodes = rows.times(nodes_);
    const Index half = width_ / 2;
    norm_.backward(gradient, nodes);
    forEach(nodes, 0.2 * static_cast<double>(width_), [&](Index node) {
        std::copy_n(gradient[node], half, firstHalf_.gradient()[node]);
        std::copy_n(gradient[node] + half, half, secondHalf_.gradient()[node]);
        if (!first_) std::copy_n(gradient[node], width_, inputGradient[node]);
    });
    firstHalf_.backward(mixed_.columns({0, half}), nodes, firstHalfGradient_);
    secondHalf_.backward(mixed_.columns({half, width_}), nodes, secondHalfGradient_);

    for (const Term* term : {&incoming_, &outgoing_, &root_}) term->gradient[sources].zero();
    {
        // The first layer's graphs all add to the same rows, so threads take a half of the features each.
        const Scope scope("fused::graph_convolution_backward");
        forEach({0, 2}, 0.5 * static_cast<double>(nodes.size() * half), [&](Index side) {
            const Matrix mixedGradient = side == 0 ? firstHalfGradient_ : secondHalfGradient_;
            for (Index row = rows.begin; row < rows.end; ++row) {
                forEachSummand(adjacency[row], row,
                               [&](const Term& term, Index source, Index target, float coefficient) {
                                   kernels().addScaled(term.gradient[source] + (side * half), mixedGradient[target],
                                                       coefficient, half);
                               });
            }
        });
    }
    // Every node has exactly one root term, so that term's gradient is also the biases'.
    const Matrix biasGradient = gradient[Range{nodes.begin, nodes.begin + 1}];
    biasGradient.zero();
    addColumnSums(root_.gradient[sources], biasGradient.data);
    for (const Term* term : {&incoming_, &outgoing_, &root_}) {
        kernels().addScaled(term->bias->gradient.data, biasGradient.data, term == &root_ ? 1 : 0.5F, width_);
        term->projection.backwardWeights(input[sources], term->gradient[sources]);
        term->projection.backwardInput(term->gradient[sources], inputGradient[sources], true);
    }
}

}  // namespace gfnprof::fused
