#include <ATen/ATen.h>

#include <cmath>

#include "gfn/discrete.h"

namespace gfnprof::gfn {
namespace {

/// A state is a row-major adjacency matrix. Action e adds edge e. P_F first picks a type of action, and then an edge.
class GraphRing : public DiscreteWorkload {
public:
    GraphRing(const Values& config, at::Device device)
        : gnn_{config[opt::ringNNodes], config[opt::ringEmbeddingDim], config[opt::ringNumConvLayers]},
          nodes_(gnn_.nodes),
          edges_(nodes_ * (nodes_ - 1)),
          ringReward_(config[opt::ringReward]),
          otherReward_(config[opt::ringRewardEps]),
          cells_(at::tensor(gnn_.edgeCells()).to(device)) {}

    Shape shape() const override { return {nodes_ * nodes_, edges_ + 1}; }
    std::int64_t actionCount() const override { return edges_ + 1; }
    double stateCount() const override { return std::exp2(edges_); }
    std::int64_t radix() const override { return 2; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        std::vector<NetworkSpec> all{{"pf", {.forward = edges_ + 3}, gnn_}, {"pb", {.backward = edges_}, gnn_}};
        const Block normalized{gnn_.embedding, Activation::Relu, true};
        const std::vector trunk{normalized, normalized, normalized, Block{gnn_.embedding, Activation::None},
                                normalized};
        if (withLogF) all.push_back({"logf", {.flow = 1}, MlpSpec{nodes_ * nodes_, 0, trunk}});
        return all;
    }

    at::Tensor initialStates(std::int64_t count) const override {
        return at::zeros({count, nodes_ * nodes_}, at::device(cells_.device()));
    }
    at::Tensor forwardMask(const at::Tensor& states) const override {
        return at::constant_pad_nd(states.index_select(1, cells_) == 0, {0, 1}, true);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override { return states.index_select(1, cells_) == 1; }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states.scatter(1, cellsOf(actions), 1);
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const override {
        return children.scatter(1, cellsOf(actions), 0);
    }
    at::Tensor logReward(const at::Tensor& states) const override {
        return states.new_full({states.size(0)}, std::log(otherReward_))
            .masked_fill_(isRing(states), std::log(ringReward_));
    }

    at::Tensor forwardLogProbs(const at::Tensor& output, const at::Tensor& allowed) const override {
        const Factors factors = factorsOf(output, allowed);
        return at::cat({factors.type.narrow(1, 0, 1) + factors.edge, factors.type.narrow(1, 1, 1)}, 1);
    }
    at::Tensor samplingProbs(const at::Tensor& output, const at::Tensor& allowed, double epsilon) const override {
        const Factors factors = factorsOf(output, allowed);
        const at::Tensor type = explore(factors.type, factors.typeAllowed, epsilon);
        const at::Tensor edge = explore(factors.edge, allowed.narrow(1, 0, edges_), epsilon);
        return at::cat({type.narrow(1, 0, 1) * edge, type.narrow(1, 1, 1)}, 1);
    }

    double logZ() const override { return logMassByBar().logsumexp(0).item<double>(); }

    Pictures pictures() const override;

private:
    /// Log-probabilities. Adding a node is never allowed, so `type` has two columns: add an edge, exit.
    struct Factors {
        at::Tensor typeAllowed;
        at::Tensor type;
        at::Tensor edge;
    };

    Factors factorsOf(const at::Tensor& output, const at::Tensor& allowed) const {
        const at::Tensor absent = allowed.narrow(1, 0, edges_);
        const at::Tensor typeAllowed = at::constant_pad_nd(absent.any(1, true), {0, 1}, true);
        return {typeAllowed, maskedLogSoftmax(output.narrow(1, edges_ + 1, 2), typeAllowed),
                maskedLogSoftmax(output.narrow(1, 0, edges_), absent)};
    }

    at::Tensor cellsOf(const at::Tensor& actions) const {
        return cells_.index_select(0, actions.clamp_max(edges_ - 1)).unsqueeze(1);
    }

    /// Each node has one edge out, and n steps from node 0 visit every node once.
    at::Tensor isRing(const at::Tensor& states) const {
        const at::Tensor adjacency = states.view({-1, nodes_, nodes_});
        at::Tensor here = adjacency.narrow(1, 0, 1);
        at::Tensor visits = here;
        for (std::int64_t hop = 1; hop < nodes_; ++hop) {
            here = here.bmm(adjacency);
            visits = visits + here;
        }
        return ((adjacency.sum(2) == 1) & (visits.squeeze(1) == 1)).all(1);
    }

    /// Of the graphs that are no ring, by their number of edges, and last of the (n − 1)! rings.
    at::Tensor logMassByBar() const {
        const at::Tensor logRings = at::full({1}, nodes_, at::kDouble).lgamma();
        const at::Tensor logOthers = logBinomials(edges_);
        logOthers[nodes_] += (-(logRings[0] - logOthers[nodes_]).exp()).clamp_min(-1).log1p();
        return at::cat({logOthers + std::log(otherReward_), logRings + std::log(ringReward_)});
    }

    GraphSpec gnn_;
    std::int64_t nodes_;
    std::int64_t edges_;
    double ringReward_;
    double otherReward_;
    at::Tensor cells_;
};

Pictures GraphRing::pictures() const {
    Chart chart{"histogram", "edges", "", wholeNumbers(edges_ + 2)};
    for (std::int64_t count = 0; count <= edges_; ++count) chart.names.push_back(std::to_string(count));
    chart.names.emplace_back("ring");
    return {chart,
            [this](const at::Tensor& states) {
                return states.sum(1).to(at::kLong).masked_fill_(isRing(states), edges_ + 1);
            },
            [this] { return toVector(logMassByBar().softmax(0)); },
            {"graph", "", "", nodes_},
            [this](const at::Tensor& /*states*/, const at::Tensor& actions) {
                return at::cat({cellsOf(actions).floor_divide(nodes_), cellsOf(actions).remainder(nodes_)}, 1);
            }};
}

}  // namespace

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::GraphRing>(const Values& config, at::Device device) {
    return std::make_unique<GraphRing>(config, device);
}

}  // namespace gfnprof::gfn
