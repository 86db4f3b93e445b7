#include "fused/adam.h"

#include <cmath>

#include "fused/parallel.h"
#include "fused/simd/kernels.h"
#include "gfn/scope.h"

namespace gfnprof::fused {

Adam::Adam(Weights& weights, const gfn::Objective& objective) : objective_(objective) {
    double entries = 0;
    for (Weight& weight : weights) {
        const Matrix value = weight.value;
        const Moments& moments =
            moments_.emplace_back(Moments{&weight, Table(value.rows, value.cols), Table(value.rows, value.cols)});
        const Index rowsPerSlice = std::max<Index>(1, 8192 / value.cols);
        for (Index row = 0; row < value.rows; row += rowsPerSlice) {
            const Range rows{row, std::min(row + rowsPerSlice, value.rows)};
            slices_.push_back({&weight, rows, moments.mean[rows], moments.meanSquare[rows]});
        }
        entries += static_cast<double>(value.rows * value.cols);
    }
    entriesPerSlice_ = entries / static_cast<double>(slices_.size());
}

double Adam::gradientNorm() {
    const NamedScope part("clip");
    const Scope scope("fused::gradient_norm");
    forEach({0, std::ssize(slices_)}, 0.15 * entriesPerSlice_, [&](Index index) {
        Slice& slice = slices_[static_cast<std::size_t>(index)];
        slice.sumOfSquares = kernels().sumOfSquares(slice.weight->gradient[slice.rows]);
    });
    double total = 0;
    for (const Slice& slice : slices_) total += slice.sumOfSquares;
    return std::sqrt(total);
}

void Adam::step() {
    // The order of the arguments lets a NaN through.
    const double clip = objective_.clipsGradients()
                            ? std::min(objective_.gradientLimit / (gradientNorm() + gfn::kClipEpsilon), 1.0)
                            : 1;
    const NamedScope part("adam");
    const Scope scope("fused::adam");
    ++steps_;
    const double meanCorrection = 1 - std::pow(gfn::kAdamBeta1, steps_);
    const auto varianceScale = static_cast<float>(1 / std::sqrt(1 - std::pow(gfn::kAdamBeta2, steps_)));
    forEach({0, std::ssize(slices_)}, 0.7 * entriesPerSlice_, [&](Index index) {
        const Slice& slice = slices_[static_cast<std::size_t>(index)];
        const Weight& weight = *slice.weight;
        const auto stepSize = static_cast<float>(objective_.learningRate(weight.rate) / meanCorrection);
        kernels().adam({weight.value[slice.rows], weight.gradient[slice.rows], slice.mean, slice.meanSquare},
                       {static_cast<float>(clip), stepSize, varianceScale});
    });
    for (const Slice& slice : slices_) ++slice.weight->version;
}

void Adam::skipStep() {
    gradientNorm();
    forEach({0, std::ssize(slices_)}, 0.7 * entriesPerSlice_, [&](Index index) {
        Slice& slice = slices_[static_cast<std::size_t>(index)];
        slice.sumOfSquares = kernels().sumOfSquares(slice.mean) + kernels().sumOfSquares(slice.meanSquare);
        slice.weight->gradient[slice.rows].zero();
    });
    // What layers derive from the weights is part of the work of every iteration.
    for (const Slice& slice : slices_) ++slice.weight->version;
}

}  // namespace gfnprof::fused
