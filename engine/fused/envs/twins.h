#pragma once

// The environments of gfn/envs, one state at a time.

#include "fused/discrete_rollout.h"
#include "fused/gaussian_rollout.h"

namespace gfnprof::fused {

std::unique_ptr<DiscreteRules> hyperGridTwin(const Values& config);
std::unique_ptr<DiscreteRules> discreteEbmTwin(const Values& config);
std::unique_ptr<GaussianRules> lineTwin(const Values& config);
std::unique_ptr<DiscreteRules> bitSequenceTwin(const Values& config);
std::unique_ptr<GaussianRules> diffusionTwin(const Values& config);
std::unique_ptr<DiscreteRules> graphRingTwin(const Values& config);

}  // namespace gfnprof::fused
