#pragma once

// Layers with PyTorch's default initialisation.

#include <optional>
#include <string>
#include <vector>

#include "gfn/nets/network.h"

namespace gfnprof::gfn {

struct Linear {
    Linear(Parameters& parameters, const std::string& name, std::int64_t in, std::int64_t out,
           Rate rate = Rate::Policy);
    at::Tensor operator()(const at::Tensor& x) const;

    std::string path;
    at::Tensor weight;
    at::Tensor bias;
};

struct LayerNorm {
    LayerNorm(Parameters& parameters, const std::string& name, std::int64_t width, Rate rate = Rate::Policy);
    at::Tensor operator()(const at::Tensor& x) const;

    std::string path;
    at::Tensor weight;
    at::Tensor bias;
};

/// Blocks in sequence. Block i is called `name.i`, and its LayerNorm `name.i.norm`.
class Stack {
public:
    Stack(Parameters& parameters, const std::string& name, std::int64_t in, const std::vector<Block>& blocks,
          Rate rate = Rate::Policy);
    at::Tensor operator()(at::Tensor x) const;
    double activationsPerRow() const;

private:
    struct Layer {
        Linear linear;
        std::optional<LayerNorm> norm;
        Activation activation;
    };
    std::vector<Layer> layers_;
};

/// The linear heads of a network, called `name.forward`, `name.backward` and `name.flow`.
class LinearHeads {
public:
    LinearHeads(Parameters& parameters, const NetworkSpec& spec, std::int64_t in);
    Outputs operator()(const at::Tensor& features, Heads heads) const;

private:
    PerHead<std::optional<Linear>> heads_;
};

}  // namespace gfnprof::gfn
