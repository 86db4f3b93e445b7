#pragma once

// One row of a masked softmax policy.

#include <algorithm>
#include <cmath>
#include <limits>

#include "fused/table.h"

namespace gfnprof::fused {

/// Gives log p and p. An entry that is not allowed has p = 0.
inline void maskedSoftmax(const float* logits, const bool* allowed, Index count, float* logP, float* p) {
    float largest = -std::numeric_limits<float>::infinity();
    for (Index a = 0; a < count; ++a) largest = allowed[a] ? std::max(largest, logits[a]) : largest;
    float total = 0;
    for (Index a = 0; a < count; ++a) total += p[a] = allowed[a] ? std::exp(logits[a] - largest) : 0;
    const float logTotal = std::log(total);
    for (Index a = 0; a < count; ++a) {
        logP[a] = allowed[a] ? logits[a] - largest - logTotal : -std::numeric_limits<float>::infinity();
        p[a] = allowed[a] ? p[a] / total : 0;
    }
}

/// q = (1 − ε)·p + ε·uniform over the allowed entries.
inline void explore(const float* p, const bool* allowed, Index count, float epsilon, float* q) {
    const float uniform = 1 / static_cast<float>(std::max<Index>(1, std::count(allowed, allowed + count, true)));
    for (Index a = 0; a < count; ++a) q[a] = allowed[a] ? p[a] + (epsilon * (uniform - p[a])) : 0;
}

/// Turns the gradient of log p into that of the logits, in place. Returns the sum of the former.
inline float softmaxBackward(const float* p, Index count, float* gradient) {
    float total = 0;
    for (Index a = 0; a < count; ++a) total += gradient[a];
    for (Index a = 0; a < count; ++a) gradient[a] -= p[a] * total;
    return total;
}

}  // namespace gfnprof::fused
