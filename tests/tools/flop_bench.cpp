// flop_bench 'KEY=VALUE ...'
//
// Prints the mean rows of a case's timed `step` iterations, and two rates in GFLOP/s: that of their matrix products,
// over the whole of their time, and the best that this core reaches on large products alone.

#include <ATen/Parallel.h>

#include <chrono>
#include <iostream>

#include "fused/ops.h"
#include "fused/tensors.h"
#include "support/cases.h"
#include "support/training.h"

namespace gfnprof::test {
namespace {

template <typename Work>
double secondsOf(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void printRowsAndRate(const Values& config) {
    gfn::Model model(config, at::kCPU);
    const auto trainer = fused::makeTrainer(model);
    std::int64_t iteration = 0;
    while (iteration < config[opt::warmupIters]) iterate(*trainer, iteration++);
    const double before = fused::productFlops();
    std::int64_t rows = 0;
    const double seconds = secondsOf([&] {
        for (std::int64_t left = config[opt::nIterations]; left > 0; --left)
            rows += iterate(*trainer, iteration++).rows;
    });
    std::cout << rows / config[opt::nIterations] << ' ' << (fused::productFlops() - before) / seconds / 1e9 << ' ';
}

/// The better of LibTorch's product and our own.
double peakRate() {
    constexpr std::int64_t size = 768;
    const at::Tensor x = at::randn({size, size});
    at::Tensor y = at::empty({size, size});
    const fused::Table a(size, size);
    const fused::Table c(size, size);
    fused::copyRows(fused::matrixOf(x), a);
    double least = 1e9;
    for (int trial = 0; trial < 10; ++trial) {
        least = std::min(
            {least, secondsOf([&] { at::mm_out(y, x, x); }), secondsOf([&] { fused::multiply("peak", {a, a, c}); })});
    }
    return 2.0 * size * size * size / least / 1e9;
}

}  // namespace
}  // namespace gfnprof::test

int main(int argc, char** argv) try {
    using namespace gfnprof;
    if (argc != 2) throw std::invalid_argument("usage: flop_bench 'KEY=VALUE ...'");
    at::set_num_threads(1);
    test::printRowsAndRate(test::configOf(std::string("compile=step ") + argv[1]));
    std::cout << test::peakRate() << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
