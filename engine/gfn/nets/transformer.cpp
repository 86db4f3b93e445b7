#include <ATen/ATen.h>

#include <vector>

#include "gfn/nets/layers.h"

namespace gfnprof::gfn {
namespace {

/// LibTorch chooses the kernel by global switches. With the other kind off, it fails rather than fall back.
void chooseAttentionKernel(bool efficient) {
    at::Context& context = at::globalContext();
    context.setSDPUseFlash(efficient);
    context.setSDPUseMemEfficient(efficient);
    context.setSDPUseCuDNN(efficient);
    context.setSDPUseMath(!efficient);
}

class TransformerLayer {
public:
    TransformerLayer(Parameters& parameters, const std::string& name, const TransformerSpec& spec)
        : heads_(spec.heads),
          attentionNorm_(parameters, name + ".attention.norm", spec.embedding),
          queriesKeysValues_(parameters, name + ".attention.in", spec.embedding, 3 * spec.embedding),
          attentionOut_(parameters, name + ".attention.out", spec.embedding, spec.embedding),
          feedNorm_(parameters, name + ".feed.norm", spec.embedding),
          feed_(parameters, name + ".feed", spec.embedding,
                {{spec.hidden, Activation::Gelu}, {spec.embedding, Activation::None}}) {}

    /// Rows × positions × features.
    at::Tensor operator()(const at::Tensor& x) const {
        const std::vector<at::Tensor> parts =
            queriesKeysValues_(attentionNorm_(x)).unflatten(2, {3, heads_, -1}).permute({2, 0, 3, 1, 4}).unbind();
        const at::Tensor attended =
            at::scaled_dot_product_attention(parts[0], parts[1], parts[2], {}, 0, /*is_causal=*/true);
        const at::Tensor y = x + attentionOut_(attended.transpose(1, 2).flatten(2));
        return y + feed_(feedNorm_(y));
    }

private:
    std::int64_t heads_;
    LayerNorm attentionNorm_;
    Linear queriesKeysValues_;
    Linear attentionOut_;
    LayerNorm feedNorm_;
    Stack feed_;
};

class Transformer : public Network {
public:
    Transformer(const NetworkSpec& spec, const TransformerSpec& body, Parameters& parameters)
        : spec_(body),
          embedding_(parameters.normal(spec.name + ".embedding", {body.tokens, body.embedding}, Rate::Policy)),
          positions_(parameters.normal(spec.name + ".positions", {body.slots + 1, body.embedding}, Rate::Policy)),
          norm_(parameters, spec.name + ".norm", body.embedding),
          heads_(parameters, spec, body.embedding) {
        for (std::int64_t layer = 0; layer < body.layers; ++layer)
            layers_.emplace_back(parameters, spec.name + ".layer." + std::to_string(layer), body);
    }

    Outputs forward(const Inputs& inputs, Heads heads) override {
        chooseAttentionKernel(spec_.efficientAttention);
        const at::Tensor empty = inputs.states < 0;
        const at::Tensor tokens = at::constant_pad_nd(inputs.states.to(at::kLong).masked_fill_(empty, spec_.tokens - 2),
                                                      {1, 0}, spec_.tokens - 1);
        at::Tensor x = at::embedding(embedding_, tokens) + positions_;
        for (const TransformerLayer& layer : layers_) x = layer(x);
        // Attention is causal, so the last word's position has seen no empty slot.
        const at::Tensor last = (spec_.slots - empty.sum(1)).view({-1, 1, 1}).expand({-1, 1, spec_.embedding});
        return heads_(norm_(x.gather(1, last).squeeze(1)), heads);
    }

    double activationsPerRow() const override {
        const auto length = static_cast<double>(spec_.slots + 1);
        const auto perPosition = static_cast<double>((10 * spec_.embedding) + (2 * spec_.hidden));
        const double attention = spec_.efficientAttention ? 0 : 2 * length * static_cast<double>(spec_.heads);
        return static_cast<double>(spec_.layers) * length * (perPosition + attention);
    }

private:
    TransformerSpec spec_;
    at::Tensor embedding_;
    at::Tensor positions_;
    LayerNorm norm_;
    LinearHeads heads_;
    std::vector<TransformerLayer> layers_;
};

}  // namespace

std::unique_ptr<Network> makeNetwork(const NetworkSpec& spec, const TransformerSpec& body, Parameters& parameters) {
    return std::make_unique<Transformer>(spec, body, parameters);
}

}  // namespace gfnprof::gfn
