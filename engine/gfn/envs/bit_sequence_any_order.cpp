#include <ATen/CPUGeneratorImpl.h>

#include <set>

#include "gfn/envs/constants.h"
#include "gfn/envs/words.h"

namespace gfnprof::gfn {
namespace {

/// With V words, action s·V + v puts word v in the empty slot s.
class BitSequenceAnyOrder : public WordWorkload {
public:
    BitSequenceAnyOrder(const Values& config, at::Device device)
        : WordWorkload(config, anyOrderModes(config), anyOrderTemperature(config), device),
          trunk_(blocks(config[opt::nHidden], {config[opt::hiddenDim]})) {}

    Shape shape() const override { return {.stateSize = slots(), .maxSteps = slots() + 1, .maxParents = slots()}; }
    std::int64_t actionCount() const override { return (slots() * words()) + 1; }
    double stateCount() const override { return std::pow(words() + 1, slots()); }

    std::vector<NetworkSpec> networks(bool withLogF) const override {
        return withSharedTrunk({slots(), 0, trunk_}, withLogF);
    }

    at::Tensor forwardMask(const at::Tensor& states) const override {
        const at::Tensor empty = states < 0;
        return at::cat({empty.unsqueeze(2).expand({-1, -1, words()}).flatten(1), empty.any(1, true).logical_not()}, 1);
    }
    at::Tensor backwardMask(const at::Tensor& states) const override {
        return (states.unsqueeze(2) == at::arange(words(), states.options())).flatten(1);
    }
    at::Tensor step(const at::Tensor& states, const at::Tensor& actions) const override {
        return states.scatter(1, slotOf(actions), actions.remainder(words()).unsqueeze(1).to(at::kFloat));
    }
    at::Tensor undo(const at::Tensor& children, const at::Tensor& actions) const override {
        return children.scatter(1, slotOf(actions), -1);
    }

private:
    at::Tensor slotOf(const at::Tensor& actions) const {
        return actions.floor_divide(words()).clamp_max(slots() - 1).unsqueeze(1);
    }

    std::vector<Block> trunk_;
};

}  // namespace

std::vector<float> anyOrderModes(const Values& config) {
    // The bytes of Malkin et al. (2022), "Trajectory balance". Drawn in this way, a seed gives torchgfn's modes.
    constexpr std::array kBytes{0x00U, 0xFFU, 0xF0U, 0x0FU, 0x3CU};
    const std::int64_t bytes = config[opt::bitseqSeqSize] / 8;
    const std::int64_t count = config[opt::bitseqNModes];
    if (config[opt::bitseqSeqSize] % 8 != 0 || static_cast<double>(count) > std::pow(kBytes.size(), bytes))
        return bitSequenceModes(config);

    const at::Generator generator = at::detail::createCPUGenerator(static_cast<std::uint64_t>(config[opt::seed]));
    std::set<std::vector<double>> drawn;
    std::vector<float> bits;
    while (std::ssize(drawn) < count) {
        const auto [mode, isNew] = drawn.insert(toVector(at::randint(0, std::ssize(kBytes), {bytes}, generator)));
        if (!isNew) continue;
        for (const double choice : *mode) {
            for (unsigned place = 8; place-- > 0;)
                bits.push_back(static_cast<float>((kBytes.at(static_cast<std::size_t>(choice)) >> place) & 1U));
        }
    }
    return bits;
}

template <>
std::unique_ptr<Workload> makeWorkload<config::Rules::BitSequenceAnyOrder>(const Values& config, at::Device device) {
    return std::make_unique<BitSequenceAnyOrder>(config, device);
}

}  // namespace gfnprof::gfn
