#pragma once

#include <cstdint>

namespace gfnprof::gfn {

/// The numbers of `numpy.random.default_rng(seed)`, to rounding. torchgfn draws its Gaussian mixtures with it, and a
/// target must be the same in both programs for their results to compare.
class NumpyRandom {
public:
    explicit NumpyRandom(std::uint32_t seed);

    /// In [0, 1).
    double uniform();
    double normal();
    /// For more than 2 degrees of freedom.
    double chiSquare(double degrees);

private:
    __extension__ using Wide = unsigned __int128;

    std::uint64_t next();

    Wide state_ = 0;
    Wide increment_ = 0;
};

}  // namespace gfnprof::gfn
