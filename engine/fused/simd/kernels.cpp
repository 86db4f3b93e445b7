#include "fused/simd/kernels.h"

// The kernels keep arrays of vectors, which needs a size that is known when compiling.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fused/simd/kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.
#include <hwy/highway.h>

#include "fused/simd/inputs-inl.h"
#include "fused/simd/layers-inl.h"
#include "fused/simd/product-inl.h"
#include "fused/simd/sparse-inl.h"
#include "fused/simd/sums-inl.h"
#include "fused/simd/targets.h"

namespace gfnprof::fused::HWY_NAMESPACE {
namespace {

const Kernels* kernelTable() {
    static const Kernels table{.instructionSet = HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET),
                               .multiply = multiply,
                               .transpose = transpose,
                               .multiplyNarrow = multiplyNarrow<>,
                               .oneHotForward = oneHotForward,
                               .stepwiseForward = stepwiseForward,
                               .stepwiseBackward = stepwiseBackward,
                               .countPositive = countPositive,
                               .keepExceptions = keepExceptions,
                               .addScaled = addScaled,
                               .dot = dot,
                               .addColumnSums = addColumnSums,
                               .activate = activate,
                               .activateBackward = activateBackward,
                               .layerNorm = layerNorm,
                               .layerNormBackward = layerNormBackward,
                               .addColumnProducts = addColumnProducts,
                               .lstmCell = lstmCell,
                               .lstmCellBackward = lstmCellBackward,
                               .maskedSoftmax = maskedSoftmax,
                               .sumOfSquares = sumOfSquares,
                               .adam = adam};
    return &table;
}

}  // namespace
}  // namespace gfnprof::fused::HWY_NAMESPACE

#if HWY_ONCE
namespace gfnprof::fused {
namespace {

HWY_EXPORT(kernelTable);

const Kernels*& chosenKernels() {
    static const Kernels* chosen = supportedKernels().front();
    return chosen;
}

}  // namespace

const Kernels& kernels() {
    return *chosenKernels();
}

void useKernels(const Kernels& table) {
    chosenKernels() = &table;
}

std::vector<std::string> compiledInstructionSets() {
    std::vector<std::string> names;
    // Each target is a bit, and a lower one is better.
    for (std::int64_t targets = HWY_TARGETS; targets != 0; targets &= targets - 1) {
        const std::int64_t target = targets & -targets;
        names.emplace_back(target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target));
    }
    return names;
}

const std::vector<const Kernels*>& supportedKernels() {
    static const std::vector<const Kernels*> all = [] {
        std::vector<const Kernels*> tables;
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::GetChosenTarget().Update(target);
            tables.push_back(HWY_DYNAMIC_DISPATCH(kernelTable)());
        }
        hwy::GetChosenTarget().DeInit();
        return tables;
    }();
    return all;
}

}  // namespace gfnprof::fused
#endif
