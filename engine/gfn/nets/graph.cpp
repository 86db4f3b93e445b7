#include <ATen/ATen.h>

#include <cmath>
#include <vector>

#include "gfn/nets/layers.h"

namespace gfnprof::gfn {
namespace {

/// M_ji = A_ij·g_i·g_j, where g is the in-degree to the power −1/2, or 0 without incoming edges.
at::Tensor normalizedIncoming(const at::Tensor& adjacency) {
    const at::Tensor degree = adjacency.sum(1);
    const at::Tensor g = degree.rsqrt().masked_fill_(degree == 0, 0);
    return adjacency.transpose(1, 2) * g.unsqueeze(1) * g.unsqueeze(2);
}

struct GraphConvolution {
    GraphConvolution(Parameters& parameters, const std::string& name, std::int64_t width)
        : weight(parameters.uniform(name + ".weight", {width, width}, std::sqrt(3.0 / static_cast<double>(width)),
                                    Rate::Policy)),
          bias(parameters.constant(name + ".bias", {width}, 0, Rate::Policy)) {}

    at::Tensor operator()(const at::Tensor& mixing, const at::Tensor& x) const {
        return mixing.matmul(at::linear(x, weight)) + bias;
    }

    at::Tensor weight;
    at::Tensor bias;
};

struct GraphLayer {
    GraphLayer(Parameters& parameters, const std::string& name, const GraphSpec& spec)
        : incoming(parameters, name + ".in", spec.embedding),
          outgoing(parameters, name + ".out", spec.embedding),
          root(parameters, name + ".root", spec.embedding, spec.embedding),
          first(parameters, name + ".first", spec.embedding / 2, spec.halfBlocks()),
          second(parameters, name + ".second", spec.embedding / 2, spec.halfBlocks()) {}

    GraphConvolution incoming;
    GraphConvolution outgoing;
    Linear root;
    Stack first;
    Stack second;
};

class GraphNetwork : public Network {
public:
    GraphNetwork(const NetworkSpec& spec, const GraphSpec& body, Parameters& parameters)
        : spec_(body),
          edgeCells_(at::tensor(body.edgeCells()).to(parameters.device())),
          embedding_(parameters.normal(spec.name + ".embedding", {body.nodes, body.embedding}, Rate::Policy)),
          norm_(parameters, spec.name + ".norm", body.embedding),
          types_(parameters, spec.name + ".type", body.embedding, body.headBlocks(3)) {
        for (std::int64_t layer = 0; layer < body.layers; ++layer) {
            layers_.emplace_back(parameters, spec.name + ".conv." + std::to_string(layer), body);
        }
        // The reference network has these heads too. They count as parameters and affect no probability.
        const Stack nodeClass(parameters, spec.name + ".node_class", body.embedding, body.headBlocks(body.nodes));
        const Stack edgeClass(parameters, spec.name + ".edge_class", body.embedding, body.headBlocks(1));
        const Stack nodeIndex(parameters, spec.name + ".node_index", body.embedding, body.headBlocks(1));
    }

    Outputs forward(const Inputs& inputs, Heads heads) override {
        const at::Tensor x = nodeFeatures(inputs.states.view({-1, spec_.nodes, spec_.nodes}));
        const auto halves = x.chunk(2, 2);
        const at::Tensor pairs = halves[0].bmm(halves[1].transpose(1, 2)) / std::sqrt(halves[0].size(2));
        const at::Tensor edges = pairs.flatten(1).index_select(1, edgeCells_);
        if (heads.backward) return {{.backward = edges}};
        return {{.forward = at::cat({edges, types_(x.mean(1))}, 1)}};
    }

    double activationsPerRow() const override {
        return static_cast<double>(spec_.nodes * ((4 * spec_.nodes) + (6 * spec_.layers * spec_.embedding)));
    }

private:
    at::Tensor nodeFeatures(const at::Tensor& adjacency) const {
        const at::Tensor incoming = normalizedIncoming(adjacency);
        const at::Tensor outgoing = normalizedIncoming(adjacency.transpose(1, 2));
        at::Tensor x = embedding_;
        for (const GraphLayer& layer : layers_) {
            const auto y =
                (0.5 * (layer.incoming(incoming, x) + layer.outgoing(outgoing, x)) + layer.root(x)).chunk(2, 2);
            const at::Tensor update = at::cat({layer.first(y[0]), layer.second(y[1])}, 2);
            x = norm_(&layer == layers_.data() ? update : update + x);
        }
        return x;
    }

    GraphSpec spec_;
    at::Tensor edgeCells_;
    at::Tensor embedding_;
    LayerNorm norm_;
    Stack types_;
    std::vector<GraphLayer> layers_;
};

}  // namespace

std::vector<std::int64_t> GraphSpec::edgeCells() const {
    std::vector<std::int64_t> cells;
    for (const bool upper : {true, false}) {
        for (std::int64_t from = 0; from < nodes; ++from) {
            for (std::int64_t to = 0; to < nodes; ++to) {
                if (upper ? from < to : from > to) cells.push_back((from * nodes) + to);
            }
        }
    }
    return cells;
}

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const GraphSpec& body, Parameters& parameters) {
    return std::make_unique<GraphNetwork>(spec, body, parameters);
}

}  // namespace gfnprof::gfn
