#pragma once

// What the tests of kernels and layers share: random tables, and their comparison with ATen in double precision.

#include <ATen/ATen.h>

#include <QTest>
#include <random>

#include "fused/simd/kernels.h"
#include "fused/tensors.h"

namespace gfnprof::test {

class RandomTables : public QObject {
protected:
    static constexpr int kShapes = 40;
    static constexpr double kRounding = 0x1p-24;

    /// For `initTestCase_data`, so that every test runs on each instruction set.
    static void addInstructionSets() {
        QTest::addColumn<int>("set");
        int index = 0;
        for (const fused::Kernels* table : fused::supportedKernels()) QTest::newRow(table->instructionSet) << index++;
    }
    static void useInstructionSet() {
        QFETCH_GLOBAL(const int, set);
        fused::useKernels(*fused::supportedKernels().at(static_cast<std::size_t>(set)));
        at::manual_seed(0);
    }

    /// Mostly small, so that every remainder occurs, and sometimes larger than a block.
    std::int64_t size() { return 1 + static_cast<std::int64_t>(random_() % (random_() % 4 == 0 ? 600 : 40)); }
    static at::Tensor numbers(std::int64_t rows, std::int64_t cols, double scale = 1) {
        return (scale * at::randn({rows, cols})).to(at::kDouble);
    }

    static void fill(fused::Matrix table, const at::Tensor& tensor) {
        fused::copyRows(fused::matrixOf(tensor.detach().to(at::kFloat).contiguous()), table);
    }
    static fused::Table tableOf(const at::Tensor& tensor) {
        fused::Table table(tensor.size(0), tensor.size(1));
        fill(table, tensor);
        return table;
    }

    /// Also requires the padding to be zero still.
    static bool matches(fused::Matrix actual, const at::Tensor& expected, const at::Tensor& bound) {
        const at::Tensor padded = fused::toTensor(actual.columns({0, fused::roundUp(actual.cols, fused::kMaxLanes)}));
        return ((padded.slice(1, 0, actual.cols) - expected).abs() <= bound).all().item<bool>() &&
               !padded.slice(1, actual.cols).any().item<bool>();
    }
    /// Within `units` roundings of the largest expected value.
    static bool matches(fused::Matrix actual, const at::Tensor& expected, double units) {
        return matches(actual, expected, units * kRounding * expected.abs().max().clamp_min(1));
    }

private:
    std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the shapes must repeat
};

}  // namespace gfnprof::test
