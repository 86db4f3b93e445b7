#pragma once

// Each environment's entry: its name, its knobs and the rules between them.

#include <string>
#include <string_view>
#include <vector>

#include "config/option.h"

namespace gfnprof::config {

/// Kernels keep a number per node or dimension on the stack.
inline constexpr std::size_t kMaxGraphNodes = 64;
inline constexpr std::size_t kMaxDiffusionDim = 256;

struct Environment {
    Choice choice;
    bool discrete = true;        ///< Its actions are categorical, so it can explore.
    bool exitsAnywhere = false;  ///< Every state may be the last and has a positive reward.
    std::vector<Option> knobs;   ///< Environments may share a knob by declaring the same one.
    /// Fills in knobs whose defaults depend on others, and throws UsageError for impossible combinations.
    void (*resolve)(Values& config) = nullptr;
    bool rewardsFollowSeed = false;
};

const std::vector<Environment>& environments();
/// Null if unknown.
const Environment* findEnvironment(std::string_view name);
/// The options of a case that its states and rewards may depend on.
Values rewardOptions(const Values& config);

}  // namespace gfnprof::config
