#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gfnprof::gfn {

/// A debug check failed. Steps and trajectories count from 0.
class DebugError : public std::runtime_error {
public:
    explicit DebugError(const std::string& problem) : std::runtime_error("debug check: " + problem) {}
    DebugError(const std::string& problem, std::int64_t step, std::int64_t trajectory)
        : DebugError(problem + " at step " + std::to_string(step) + " of trajectory " + std::to_string(trajectory)) {}
};

// Every compile mode reports a problem in the same words.
inline constexpr const char* kIllegalAction = "illegal action";
inline constexpr const char* kBadPolicyOutput = "P_F's output is not finite";
inline constexpr const char* kBadLogPf = "log P_F is not finite";
inline constexpr const char* kBadLogPb = "log P_B is not finite";
inline constexpr const char* kBadLogF = "log F is not finite";
inline constexpr const char* kBadLogReward = "log R is not finite";
inline constexpr const char* kBadWeights = "SubTB's weights do not add up to 1";
inline constexpr double kWeightTolerance = 1e-5;

}  // namespace gfnprof::gfn
