#pragma once

// The numbers that define the environments' rewards, without LibTorch, for the fused twins to share.

#include <array>
#include <cstdint>
#include <vector>

#include "config/keys.h"

namespace gfnprof::gfn {

/// A HyperGrid state's reward depends on the lowest zone among its coordinates: middle, outer or band.
inline constexpr std::array kZoneRewards{0.1, 0.6, 2.6};
/// The zone of each coordinate value.
std::vector<std::int64_t> hyperGridZones(std::int64_t height);

inline constexpr std::array kLineModes{2.0, 5.0};
inline constexpr double kLineModeDeviation = 0.5;

/// The modes' bits, row by row.
std::vector<float> bitSequenceModes(const Values& config);
std::vector<float> anyOrderModes(const Values& config);
/// Gives log R = −2·distance/bits.
inline double anyOrderTemperature(const Values& config) {
    return static_cast<double>(config[opt::bitseqSeqSize]) / 2;
}

struct MixtureComponent {
    double weight = 0;
    std::vector<double> mean;
    std::vector<double> cholesky;  ///< Of the covariance: lower triangular, row by row.
};
/// The diffusion target's components. Empty if it is no Gaussian mixture.
std::vector<MixtureComponent> diffusionMixture(const Values& config);
/// The standard deviation of a funnel's first coordinate.
inline double funnelDeviation(const Values& config) {
    return config[opt::diffusionTarget] == "hard_funnel" ? 3 : 1;
}

}  // namespace gfnprof::gfn
