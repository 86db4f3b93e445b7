#pragma once

// The kernels as layers use them: spread over threads, and named for the profiler. No sum is split between threads, so
// a result does not depend on their number.

#include "fused/simd/kernels.h"

namespace gfnprof::fused {

void multiply(const char* name, const Product& product);
void transpose(Matrix from, Matrix to, bool accumulate = false);
void addColumnSums(Matrix x, float* sums);
void activate(gfn::Activation activation, Matrix x, Matrix slope);
void activateBackward(gfn::Activation activation, Matrix output, Matrix slope, Matrix gradient);

/// The floating-point operations of all matrix products so far on this thread, at two per multiply-add. Terms
/// that were skipped as zeros do not count.
double productFlops();

}  // namespace gfnprof::fused
