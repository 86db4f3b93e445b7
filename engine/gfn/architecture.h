#pragma once

// Networks as plain descriptions, from which both the eager and the fused ones are built.

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "gfn/objective.h"

namespace gfnprof::gfn {

enum class Activation : std::uint8_t { None, Relu, Elu, Gelu };

/// Linear, then LayerNorm if asked for, then the activation.
struct Block {
    std::int64_t width = 0;
    Activation activation = Activation::Relu;
    bool normalized = false;
};

inline std::vector<Block> blocks(std::int64_t count, Block block) {
    std::vector<Block> all(static_cast<std::size_t>(count), block);
    return all;
}

enum class Head : std::uint8_t { Forward, Backward, Flow };
inline constexpr std::array kHeads{Head::Forward, Head::Backward, Head::Flow};

inline Rate rateOf(Head head) {
    return head == Head::Flow ? Rate::LogF : Rate::Policy;
}

/// Something for each of the outputs that a network may have.
template <typename T>
struct PerHead {
    T forward{};   ///< The parameters of P_F.
    T backward{};  ///< The parameters of P_B.
    T flow{};      ///< log F.

    T& operator[](Head head) { return this->*member(head); }
    const T& operator[](Head head) const { return this->*member(head); }

private:
    static auto member(Head head) {
        return std::array{&PerHead::forward, &PerHead::backward, &PerHead::flow}.at(static_cast<std::size_t>(head));
    }
};
using Heads = PerHead<bool>;

/// A trunk of blocks with up to three linear heads.
struct MlpSpec {
    std::int64_t stateSize = 0;
    std::int64_t oneHot = 0;  ///< If not 0, each number of the state is encoded as a one-hot vector this long.
    std::vector<Block> trunk;
};

/// Embedding, LSTM and linear heads. It reads the last word of a state and carries the rest.
struct LstmSpec {
    std::int64_t slots = 0;
    std::int64_t tokens = 0;  ///< The last one begins a sequence.
    std::int64_t embedding = 0;
    std::int64_t hidden = 0;
    std::int64_t layers = 0;
    double dropout = 0;

    std::int64_t carrySize() const { return 2 * layers * hidden; }
    std::int64_t dropoutDraws() const { return dropout > 0 ? (layers - 1) * hidden : 0; }
};

/// Token and position embeddings, pre-norm layers of causal attention and a GELU block, LayerNorm and linear heads. It
/// reads the whole prefix at each step.
struct TransformerSpec {
    std::int64_t slots = 0;
    std::int64_t tokens = 0;  ///< The last one begins a sequence, and the one before it fills empty slots.
    std::int64_t embedding = 0;
    std::int64_t hidden = 0;
    std::int64_t layers = 0;
    std::int64_t heads = 0;
    bool efficientAttention = true;
};

/// The drift of a diffusion, from a state (y, t).
struct DriftSpec {
    std::int64_t dim = 0;
    std::int64_t harmonics = 0;
    std::int64_t embedding = 0;
    std::int64_t hidden = 0;
    std::int64_t jointLayers = 0;
    bool zeroInit = false;

    /// ω, evenly spaced from 0.1 to 100.
    std::vector<float> frequencies() const;
    std::vector<Block> timeBlocks() const { return {{hidden, Activation::Gelu}, {embedding, Activation::None}}; }
    std::vector<Block> jointBlocks() const { return blocks(jointLayers, {hidden, Activation::Gelu}); }
};

/// A directed graph convolution network on an adjacency matrix. Its outputs are a logit per edge and, for P_F, three
/// more for the types of action: add a node, add an edge, exit.
struct GraphSpec {
    std::int64_t nodes = 0;
    std::int64_t embedding = 0;
    std::int64_t layers = 0;

    /// For each edge in the order of the logits, its place in the row-major adjacency matrix.
    std::vector<std::int64_t> edgeCells() const;
    /// The MLP that each half of a layer's features goes through.
    std::vector<Block> halfBlocks() const { return {{embedding / 2}, {embedding / 2, Activation::None}}; }
    std::vector<Block> headBlocks(std::int64_t outputs) const {
        return {{embedding, Activation::Relu, true}, {outputs, Activation::None}};
    }
};

struct NetworkSpec {
    std::string name;              ///< The prefix of its parameters' names.
    PerHead<std::int64_t> widths;  ///< 0 for a head that it lacks.
    std::variant<MlpSpec, LstmSpec, TransformerSpec, DriftSpec, GraphSpec> body;

    /// Those of `wanted` that it has.
    Heads among(Heads wanted) const {
        return {wanted.forward && widths.forward > 0, wanted.backward && widths.backward > 0,
                wanted.flow && widths.flow > 0};
    }
    std::string headName(Head head) const {
        return name + PerHead<const char*>{".forward", ".backward", ".flow"}[head];
    }
    /// A trunk that a policy shares trains at the policy's rate.
    Rate trunkRate() const { return widths.forward == 0 && widths.backward == 0 ? Rate::LogF : Rate::Policy; }
};

inline bool any(Heads heads) {
    return heads.forward || heads.backward || heads.flow;
}

}  // namespace gfnprof::gfn
