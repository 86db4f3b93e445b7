#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>

#include "gfn/envs/constants.h"
#include "gfn/envs/words.h"

namespace gfnprof::gfn {
namespace {

/// Action v puts word v in the first empty slot.
class BitSequence : public WordWorkload {
public:
    BitSequence(const Values& config, at::Device device)
        : WordWorkload(config, bitSequenceModes(config), config[opt::bitseqTemperature], device),
          config_(config),
          name_(config[opt::env]) {}

    Shape shape() const override { return {slots(), slots() + 1, name_ != "bitseq_mlp"}; }
    std::int64_t actionCount() const override { return words() + 1; }
    double stateCount() const override {
        return (std::pow(words(), slots() + 1) - 1) / static_cast<double>(words() - 1);
    }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const std::int64_t flow = withLogF ? 1 : 0;
        if (name_ == "bitseq_transformer") {
            return {{"pf",
                     {words() + 1, 0, flow},
                     TransformerSpec{slots(), words() + 2, config_[opt::bitseqEmbeddingDim],
                                     config_[opt::bitseqHiddenSize], config_[opt::bitseqNumLayers],
                                     config_[opt::bitseqNumHeads], config_[opt::efficientAttention]}}};
        }
        if (name_ == "bitseq_recurrent") {
            return {{"pf",
                     {words() + 1, 0, flow},
                     LstmSpec{slots(), words() + 2, config_[opt::bitseqEmbeddingDim], config_[opt::bitseqHiddenSize],
                              config_[opt::bitseqNumLayers], config_[opt::bitseqDropout]}}};
        }
        const auto trunk = blocks(config_[opt::bitseqMlpNHidden], {config_[opt::bitseqMlpHiddenDim]});
        return {{"pf", {words() + 1, words(), flow}, MlpSpec{slots(), 0, trunk}}};
    }

    at::Tensor forwardMask(const at::Tensor& states) const override {
        const at::Tensor full = states.narrow(1, slots() - 1, 1) >= 0;
        return at::cat({full.logical_not().expand({-1, words()}), full}, 1);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override {
        return states.gather(1, (filled(states) - 1).clamp_min(0)) == at::arange(words(), states.options());
    }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states.scatter(1, filled(states).clamp_max(slots() - 1), actions.unsqueeze(1).to(at::kFloat));
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& /*actions*/) const override {
        return children.scatter(1, filled(children) - 1, -1);
    }

private:
    static at::Tensor filled(const at::Tensor& states) { return (states >= 0).sum(1, true); }

    Values config_;
    std::string name_;
};

}  // namespace

std::vector<float> bitSequenceModes(const Values& config) {
    // What `torch.randint` draws first after `torch.manual_seed`, so that a seed gives the reference's modes.
    const at::Generator generator = at::detail::createCPUGenerator(static_cast<std::uint64_t>(config[opt::seed]));
    const at::Tensor bits =
        at::randint(0, 2, {config[opt::bitseqNModes] * config[opt::bitseqSeqSize]}, generator).to(at::kFloat);
    return {bits.const_data_ptr<float>(), bits.const_data_ptr<float>() + bits.numel()};
}

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::BitSequence>(const Values& config, at::Device device) {
    return std::make_unique<BitSequence>(config, device);
}

}  // namespace gfnprof::gfn
