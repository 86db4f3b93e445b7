#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>

#include "gfn/discrete.h"
#include "gfn/envs/constants.h"

namespace gfnprof::gfn {
namespace {

/// A state is W slots, each a word of w bits or −1 (empty). Action v puts word v in the first empty slot.
class BitSequence : public DiscreteWorkload {
public:
    BitSequence(const Values& config, at::Device device)
        : config_(config),
          name_(config[opt::env]),
          wordSize_(config[opt::bitseqWordSize]),
          length_(config[opt::bitseqSeqSize]),
          slots_(length_ / wordSize_),
          words_(static_cast<std::int64_t>(std::exp2(wordSize_))),
          temperature_(config[opt::bitseqTemperature]),
          modes_(at::tensor(bitSequenceModes(config)).view({-1, length_}).to(device)),
          placeValues_(at::arange(wordSize_, at::kFloat).flip(0).exp2().to(device)) {}

    Shape shape() const override { return {slots_, slots_ + 1, name_ != "bitseq_mlp"}; }
    std::int64_t actionCount() const override { return words_ + 1; }
    double stateCount() const override { return (std::pow(words_, slots_ + 1) - 1) / static_cast<double>(words_ - 1); }
    std::int64_t radix() const override { return words_ + 1; }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        const std::int64_t flow = withLogF ? 1 : 0;
        if (name_ == "bitseq_transformer") {
            return {{"pf",
                     {words_ + 1, 0, flow},
                     TransformerSpec{slots_, words_ + 2, config_[opt::bitseqEmbeddingDim],
                                     config_[opt::bitseqHiddenSize], config_[opt::bitseqNumLayers],
                                     config_[opt::bitseqNumHeads], config_[opt::efficientAttention]}}};
        }
        if (name_ == "bitseq_recurrent") {
            return {{"pf",
                     {words_ + 1, 0, flow},
                     LstmSpec{slots_, words_ + 2, config_[opt::bitseqEmbeddingDim], config_[opt::bitseqHiddenSize],
                              config_[opt::bitseqNumLayers], config_[opt::bitseqDropout]}}};
        }
        const auto trunk = blocks(config_[opt::bitseqMlpNHidden], {config_[opt::bitseqMlpHiddenDim]});
        return {{"pf", {words_ + 1, words_, flow}, MlpSpec{slots_, 0, trunk}}};
    }

    at::Tensor initialStates(std::int64_t count) const override { return modes_.new_full({count, slots_}, -1); }
    at::Tensor forwardMask(const at::Tensor& states) const override {
        const at::Tensor full = states.narrow(1, slots_ - 1, 1) >= 0;
        return at::cat({full.logical_not().expand({-1, words_}), full}, 1);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override {
        return states.gather(1, (filled(states) - 1).clamp_min(0)) == at::arange(words_, states.options());
    }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states.scatter(1, filled(states).clamp_max(slots_ - 1), actions.unsqueeze(1).to(at::kFloat));
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& /*actions*/) const override {
        return children.scatter(1, filled(children) - 1, -1);
    }
    at::Tensor logReward(const at::Tensor& states) const override { return -distanceToModes(states) / temperature_; }

    double logZ() const override { return kUnknown; }

    Pictures pictures() const override;

private:
    static at::Tensor filled(const at::Tensor& states) { return (states >= 0).sum(1, true); }

    at::Tensor bits(const at::Tensor& states) const {
        return (states.unsqueeze(2) / placeValues_).floor_().remainder_(2).flatten(1);
    }

    /// The Hamming distance between bit vectors x and m is Σm + x·(1 − 2m).
    at::Tensor distanceToModes(const at::Tensor& states) const {
        return at::linear(bits(states), 1 - 2 * modes_, modes_.sum(1)).amin(1);
    }

    Values config_;
    std::string name_;
    std::int64_t wordSize_;
    std::int64_t length_;
    std::int64_t slots_;
    std::int64_t words_;
    double temperature_;
    at::Tensor modes_;
    at::Tensor placeValues_;
};

Pictures BitSequence::pictures() const {
    return {{"histogram", "bits from the nearest mode", "", wholeNumbers(length_ + 1)},
            [this](const at::Tensor& states) { return distanceToModes(states).to(at::kLong); },
            nullptr,
            {"cells", "bit", "", length_},
            [this](const at::Tensor& states, const at::Tensor& /*actions*/) {
                return at::stack({at::arange(length_, states.options()), bits(states.narrow(0, slots_, 1))[0]}, 1);
            }};
}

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
