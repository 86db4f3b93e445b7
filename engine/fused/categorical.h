#pragma once

// One row of a masked softmax policy.

#include <algorithm>
#include <cmath>
#include <limits>

#include "fused/simd/kernels.h"

namespace gfnprof::fused {

/// Gives p, which is 0 for an entry that is not allowed. With more than four entries, all three rows must be padded.
inline Softmax maskedSoftmax(const float* logits, const bool* allowed, Index count, float* p) {
    if (count > 4) return kernels().maskedSoftmax(logits, allowed, count, p);
    float largest = -std::numeric_limits<float>::infinity();
    for (Index a = 0; a < count; ++a) largest = allowed[a] ? std::max(largest, logits[a]) : largest;
    float total = 0;
    for (Index a = 0; a < count; ++a) {
        p[a] = allowed[a] ? std::exp(logits[a] - largest) : 0;
        total += p[a];
    }
    for (Index a = 0; a < count; ++a) p[a] = allowed[a] ? p[a] / total : 0;
    return {largest, std::log(total)};
}

/// q = (1 − ε)·p + ε·uniform over the allowed entries.
inline void explore(const float* p, const bool* allowed, Index count, float epsilon, float* q) {
    // As bytes, the compiler vectorises these loops.
    const auto* flags = reinterpret_cast<const std::uint8_t*>(allowed);
    std::int32_t choices = 0;
    for (Index a = 0; a < count; ++a) choices += flags[a];
    const float uniform = 1 / static_cast<float>(std::max(1, choices));
    for (Index a = 0; a < count; ++a) q[a] = p[a] + (epsilon * ((uniform * static_cast<float>(flags[a])) - p[a]));
}

/// Turns the gradient of log p, whose sum is `total`, into that of the logits, in place.
inline void softmaxBackward(const float* p, Index count, float total, float* gradient) {
    kernels().addScaled(gradient, p, -total, count);
}

}  // namespace gfnprof::fused
