#pragma once

// Each environment's entry: its name, its knobs and the rules between them.

#include <string_view>
#include <vector>

#include <boost/mp11/algorithm.hpp>

#include "config/option.h"

namespace gfnprof::config {

/// Kernels keep a number per node or dimension on the stack.
inline constexpr std::size_t kMaxGraphNodes = 64;
inline constexpr std::size_t kMaxDiffusionDim = 256;

/// Each of these has a file in gfn/envs and a twin in fused/envs. Environments that differ only in their networks share
/// one.
enum class Rules : std::uint8_t {
    HyperGrid,
    DiscreteEbm,
    Line,
    BitSequence,
    Diffusion,
    GraphRing,
    Ising,
    BitSequenceAnyOrder,
    Count
};

struct Environment {
    Choice choice;
    Rules rules = Rules::Count;
    bool discrete = true;        ///< Its actions are categorical, so it can explore.
    bool exitsAnywhere = false;  ///< Every state may be the last and has a positive reward.
    /// Its states are vectors of whole numbers, and P_F can be evaluated on any of them by itself.
    bool hasVectorStates = false;
    std::vector<Option> knobs;  ///< Environments may share a knob by declaring the same one.
    /// Fills in knobs whose defaults depend on others, and throws UsageError for impossible combinations.
    void (*resolve)(Values& config) = nullptr;
    bool rewardsFollowSeed = false;
};

const std::vector<Environment>& environments();
const Environment* findEnvironment(std::string_view name);
/// Calls `make` with a constant whose `value` is the number of the case's rules, so that it can name a template.
template <typename Make>
auto withRulesOf(const Values& config, const Make& make) {
    const Environment* environment = findEnvironment(config[opt::env]);
    if (environment == nullptr) throw std::invalid_argument("there is no environment " + config[opt::env]);
    return boost::mp11::mp_with_index<static_cast<std::size_t>(Rules::Count)>(
        static_cast<std::size_t>(environment->rules), make);
}

/// The options of a case that its states and rewards may depend on.
Values rewardOptions(const Values& config);

}  // namespace gfnprof::config
