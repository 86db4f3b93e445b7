#pragma once

#include <ATen/ATen.h>

#include <cmath>

#include "gfn/discrete.h"

namespace gfnprof::gfn {

/// What the bit sequences have in common. A state is W slots, each a word of w bits or −1 (empty), and log R is minus
/// the Hamming distance to the nearest mode over a temperature.
class WordWorkload : public DiscreteWorkload {
public:
    WordWorkload(const Values& config, const std::vector<float>& modes, double temperature, at::Device device)
        : wordSize_(config[opt::bitseqWordSize]),
          length_(config[opt::bitseqSeqSize]),
          temperature_(temperature),
          modes_(at::tensor(modes).view({-1, length_}).to(device)),
          placeValues_(at::arange(wordSize_, at::kFloat).flip(0).exp2().to(device)) {}

    std::int64_t radix() const override { return words() + 1; }
    at::Tensor initialStates(std::int64_t count) const override { return modes_.new_full({count, slots()}, -1); }
    at::Tensor logReward(const at::Tensor& states) const override { return -distanceToModes(states) / temperature_; }
    double logZ() const override { return kUnknown; }

    Pictures pictures() const override {
        const auto trace = [this](const at::Tensor& states, const at::Tensor& /*actions*/) {
            const at::Tensor slotsInOrder = states.diff(1, 0).argmax(1, true);
            const at::Tensor cells =
                (slotsInOrder * wordSize_ + at::arange(wordSize_, slotsInOrder.options())).flatten();
            return at::stack({cells.to(at::kFloat), bits(states.narrow(0, slots(), 1))[0].index_select(0, cells)}, 1);
        };
        return {{"histogram", "bits from the nearest mode", "", wholeNumbers(length_ + 1)},
                [this](const at::Tensor& states) { return distanceToModes(states).to(at::kLong); },
                nullptr,
                {"cells", "bit", "", length_},
                trace};
    }

protected:
    std::int64_t slots() const { return length_ / wordSize_; }
    /// How many different words there are.
    std::int64_t words() const { return static_cast<std::int64_t>(std::exp2(wordSize_)); }

private:
    at::Tensor bits(const at::Tensor& states) const {
        return (states.unsqueeze(2) / placeValues_).floor_().remainder_(2).flatten(1);
    }

    /// The Hamming distance between bit vectors x and m is Σm + x·(1 − 2m).
    at::Tensor distanceToModes(const at::Tensor& states) const {
        return at::linear(bits(states), 1 - 2 * modes_, modes_.sum(1)).amin(1);
    }

    std::int64_t wordSize_;
    std::int64_t length_;
    double temperature_;
    at::Tensor modes_;
    at::Tensor placeValues_;
};

}  // namespace gfnprof::gfn
