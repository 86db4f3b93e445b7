#pragma once

// The kernels as layers use them: spread over threads, and named for the profiler. How a sum is split depends only
// on its size, so a result does not depend on the number of threads.

#include "fused/simd/kernels.h"

namespace gfnprof::fused {

void multiply(const char* name, const Product& product);
void transpose(Matrix from, Matrix to);
/// As `Kernels::multiplyNarrow`.
void multiplyNarrow(const char* name, Matrix a, Matrix b, const float* bias, Matrix c);
/// Adds row i of `from` to column `columns[i]` of `to`, or to column i if `columns` is null.
void addToColumns(Matrix from, Matrix to, const std::int32_t* columns = nullptr);
void addColumnSums(Matrix x, float* sums);
void activate(gfn::Activation activation, Matrix x, Matrix slope);
void activateBackward(gfn::Activation activation, Matrix output, Matrix slope, Matrix gradient);

/// The floating-point operations of all matrix products so far on this thread, at two per multiply-add. Terms
/// that were skipped as zeros do not count.
double productFlops();

}  // namespace gfnprof::fused
