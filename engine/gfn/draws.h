#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

namespace gfnprof::gfn {

enum class Stream : std::uint8_t { Training, Evaluation, Replay };

/// Counter-based random numbers. A draw depends only on seed, stream, iteration, trajectory, step and lane, so every
/// compile mode and device gets the same numbers, in whatever order it asks for them.
class Draws {
public:
    Draws(std::int64_t seed, Stream stream, std::int64_t iteration)
        : key_(mix(mix(mix(0, seed), static_cast<std::int64_t>(stream)), iteration)) {}

    /// Independent draws for one of several batches of the same iteration.
    Draws forBatch(std::int64_t number) const {
        Draws other = *this;
        other.key_ = mix(~key_, number);
        return other;
    }

    /// In [0, 1).
    float uniform(std::int64_t trajectory, std::int64_t step, std::int64_t lane = 0) const {
        return unit(bits(trajectory, step, lane) >> 40U);
    }

    /// A whole number from 0 to `count` − 1.
    std::int64_t below(std::int64_t count, std::int64_t trajectory) const {
        return static_cast<std::int64_t>(bits(trajectory, 0, 0) % static_cast<std::uint64_t>(count));
    }

    /// Standard normals, by Box and Muller's transform.
    void normals(std::int64_t trajectory, std::int64_t step, std::span<float> out) const {
        for (std::size_t lane = 0; lane < out.size(); lane += 2) {
            const std::uint64_t word = bits(trajectory, step, static_cast<std::int64_t>(lane));
            const float radius = std::sqrt(-2 * std::log(1 - unit(word >> 40U)));
            const float angle = 2 * std::numbers::pi_v<float> * unit(word & 0xFFFFFFU);
            out[lane] = radius * std::cos(angle);
            if (lane + 1 < out.size()) out[lane + 1] = radius * std::sin(angle);
        }
    }

private:
    /// The `counter`th output of SplitMix64 started at `key`.
    static std::uint64_t mix(std::uint64_t key, std::int64_t counter) {
        std::uint64_t z = key + ((static_cast<std::uint64_t>(counter) + 1) * 0x9E3779B97F4A7C15U);
        z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
        z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
        return z ^ (z >> 31U);
    }
    static float unit(std::uint64_t bits24) { return static_cast<float>(static_cast<std::int32_t>(bits24)) * 0x1p-24F; }
    std::uint64_t bits(std::int64_t trajectory, std::int64_t step, std::int64_t lane) const {
        return mix(mix(mix(key_, trajectory), step), lane);
    }

    std::uint64_t key_;
};

}  // namespace gfnprof::gfn
