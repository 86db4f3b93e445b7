#include <algorithm>
#include <cmath>

#include "fused/nets/graph_layer.h"
#include "fused/parallel.h"
#include "fused/simd/kernels.h"
#include "gfn/scope.h"

namespace gfnprof::fused {
namespace {

class GraphNetwork : public Network {
public:
    GraphNetwork(const NetworkPlan& plan, const gfn::GraphSpec& body, Weights& weights)
        : Network(plan),
          nodes_(body.nodes),
          width_(body.embedding),
          half_(width_ / 2),
          edgeScale_(1 / std::sqrt(static_cast<float>(half_))),
          head_(plan.heads.forward ? gfn::Head::Forward : gfn::Head::Backward),
          embedding_(&weights.rows(plan.spec.name + ".embedding", nodes_, width_, gfn::Rate::Policy)),
          pooled_(plan.capacity, width_),
          pooledGradient_(plan.capacity, width_) {
        for (const Index cell : body.edgeCells()) edges_.push_back({cell / nodes_, cell % nodes_});
        const std::string& name = plan.spec.name;
        const GraphLayer::SharedNorm norm{&weights.vector(name + ".norm.weight", width_, gfn::Rate::Policy),
                                          &weights.vector(name + ".norm.bias", width_, gfn::Rate::Policy)};
        for (Index layer = 0; layer < body.layers; ++layer) {
            layers_.emplace_back(weights, name + ".conv." + std::to_string(layer), body, norm, plan.capacity,
                                 layer == 0);
        }
        if (plan.heads.forward) types_.emplace(weights, name + ".type", width_, body.headBlocks(3), plan.capacity);
    }

    void forward(const StateRows& input, Range rows, gfn::Heads /*heads*/) override {
        Matrix x = embedding_->value;
        for (GraphLayer& layer : layers_) {
            layer.forward(input.states, x, rows);
            x = layer.output;
        }
        const Scope scope("fused::edge_logits");
        forEach(rows, nanosPerGraph(), [&](Index row) {
            const Matrix node = x[Range{row, row + 1}.times(nodes_)];
            Index logit = 0;
            for (const Edge& edge : edges_)
                outputs[head_][row][logit++] =
                    edgeScale_ * kernels().dot(node[edge.from], node[edge.to] + half_, half_);
            if (!types_) return;
            std::fill_n(pooled_[row], width_, 0.0F);
            for (Index i = 0; i < nodes_; ++i)
                kernels().addScaled(pooled_[row], node[i], 1 / static_cast<float>(nodes_), width_);
        });
        if (!types_) return;
        types_->forward(pooled_, rows);
        for (Index row = rows.begin; row < rows.end; ++row)
            std::copy_n(types_->output()[row], 3, outputs[head_][row] + edges_.size());
    }

    void backward(const StateRows& input, Range rows, gfn::Heads /*heads*/) override {
        if (types_) {
            for (Index row = rows.begin; row < rows.end; ++row)
                std::copy_n(gradients[head_][row] + edges_.size(), 3, types_->gradient()[row]);
            types_->backward(pooled_, rows, pooledGradient_);
        }
        backwardToNodes(rows);
        for (std::size_t index = layers_.size(); index-- > 1;) {
            layers_[index].backward(input.states, layers_[index - 1].output, rows, layers_[index - 1].gradient);
        }
        layers_[0].backward(input.states, embedding_->value, rows, embedding_->gradient);
    }

private:
    struct Edge {
        Index from;
        Index to;
    };

    double nanosPerGraph() const { return 0.2 * static_cast<double>(nodes_ * nodes_ * width_); }

    void backwardToNodes(Range rows) const {
        const Scope scope("fused::edge_logits_backward");
        forEach(rows, nanosPerGraph(), [&](Index row) {
            const Range own = Range{row, row + 1}.times(nodes_);
            const Matrix node = layers_.back().output[own];
            const Matrix gradient = layers_.back().gradient[own];
            gradient.zero();
            const float* logitGradient = gradients[head_][row];
            for (const Edge& edge : edges_) {
                const float scale = edgeScale_ * *logitGradient++;
                if (scale == 0) continue;
                kernels().addScaled(gradient[edge.from], node[edge.to] + half_, scale, half_);
                kernels().addScaled(gradient[edge.to] + half_, node[edge.from], scale, half_);
            }
            for (Index i = 0; i < nodes_ && types_; ++i) {
                kernels().addScaled(gradient[i], pooledGradient_[row], 1 / static_cast<float>(nodes_), width_);
            }
        });
    }

    Index nodes_;
    Index width_;
    Index half_;
    float edgeScale_;
    gfn::Head head_;
    Weight* embedding_;
    Table pooled_;
    Table pooledGradient_;
    std::vector<Edge> edges_;
    std::vector<GraphLayer> layers_;
    std::optional<Stack> types_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkPlan& plan, const gfn::GraphSpec& body, Weights& weights) {
    return std::make_unique<GraphNetwork>(plan, body, weights);
}

}  // namespace gfnprof::fused
