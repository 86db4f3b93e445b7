#include "gfn/envs/numpy_random.h"

#include <array>
#include <cmath>
#include <numbers>

namespace gfnprof::gfn {
namespace {

/// O'Neill's seed_seq_fe, which NumPy calls SeedSequence, for one word of entropy.
std::array<std::uint64_t, 4> spreadSeed(std::uint32_t seed) {
    std::uint32_t key = 0x43b0d7e5;
    std::uint32_t multiplier = 0x931e8875;
    const auto hash = [&](std::uint32_t value) {
        value ^= key;
        key *= multiplier;
        value *= key;
        return value ^ (value >> 16U);
    };
    std::array<std::uint32_t, 4> pool{hash(seed), hash(0), hash(0), hash(0)};
    for (const std::uint32_t& source : pool) {
        for (std::uint32_t& target : pool) {
            if (&source == &target) continue;
            const std::uint32_t mixed = (0xca01f9dd * target) - (0x4973f715 * hash(source));
            target = mixed ^ (mixed >> 16U);
        }
    }
    key = 0x8b51f9dd;
    multiplier = 0x58f38ded;
    std::array<std::uint64_t, 4> words{};
    for (std::size_t half = 0; half < 8; ++half)
        words.at(half / 2) |= std::uint64_t{hash(pool.at(half % 4))} << (32 * (half % 2));
    return words;
}

double bell(double x) {
    return std::exp(-x * x / 2);
}

constexpr double kTailStart = 3.6541528853610088;

/// The right edges of Marsaglia and Tsang's 256 layers of equal area. Layer 0 is the base, with the tail folded in.
std::array<double, 256> zigguratEdges() {
    const double area = (kTailStart * bell(kTailStart)) +
                        (std::sqrt(std::numbers::pi / 2) * std::erfc(kTailStart / std::numbers::sqrt2));
    std::array<double, 256> edges{area / bell(kTailStart)};
    edges.back() = kTailStart;
    for (std::size_t layer = 254; layer > 0; --layer) {
        edges.at(layer) = std::sqrt(-2 * std::log((area / edges.at(layer + 1)) + bell(edges.at(layer + 1))));
    }
    return edges;
}

}  // namespace

NumpyRandom::NumpyRandom(std::uint32_t seed) {
    const auto words = spreadSeed(seed);
    increment_ = (((Wide{words[2]} << 64U) | words[3]) << 1U) | 1U;
    state_ = increment_ + ((Wide{words[0]} << 64U) | words[1]);
    next();
}

/// PCG64.
std::uint64_t NumpyRandom::next() {
    constexpr Wide multiplier = (Wide{0x2360ED051FC65DA4U} << 64U) | 0x4385DF649FCCF645U;
    state_ = (state_ * multiplier) + increment_;
    return std::rotr(static_cast<std::uint64_t>((state_ >> 64U) ^ state_), static_cast<int>(state_ >> 122U));
}

double NumpyRandom::uniform() {
    return static_cast<double>(next() >> 11U) * 0x1p-53;
}

double NumpyRandom::normal() {
    static const std::array<double, 256> edges = zigguratEdges();
    while (true) {
        const std::uint64_t word = next();
        const std::size_t layer = word & 0xFFU;
        const std::uint64_t mantissa = (word >> 9U) & 0xFFFFFFFFFFFFFU;
        const double x = static_cast<double>(mantissa) * 0x1p-52 * edges.at(layer);
        const double sign = (word & 0x100U) != 0 ? -1 : 1;
        const double edgeAbove = layer == 1 ? 0 : edges.at((layer + 255) % 256);
        if (x < edgeAbove) return sign * x;
        while (layer == 0) {
            const double beyond = -std::log1p(-uniform()) / kTailStart;
            if (-2 * std::log1p(-uniform()) > beyond * beyond)
                return ((mantissa & 0x100U) != 0 ? -1 : 1) * (kTailStart + beyond);
        }
        if (std::lerp(bell(edges.at(layer)), bell(edgeAbove), uniform()) < bell(x)) return sign * x;
    }
}

/// Twice a gamma variate, by Marsaglia and Tsang's method.
double NumpyRandom::chiSquare(double degrees) {
    const double d = (degrees / 2) - (1.0 / 3);
    while (true) {
        const double x = normal();
        const double v = std::pow(1 + (x / std::sqrt(9 * d)), 3);
        if (v > 0 && std::log(uniform()) < (x * x / 2) + (d * (1 - v + std::log(v)))) return 2 * d * v;
    }
}

}  // namespace gfnprof::gfn
