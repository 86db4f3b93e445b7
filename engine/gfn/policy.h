#pragma once

#include "gfn/nets/network.h"
#include "gfn/objective.h"
#include "gfn/workload.h"

namespace gfnprof::gfn {

/// All that sampling needs of a model. A rollout worker has one that stands in for the real model.
class Policy {
public:
    virtual ~Policy() = default;
    virtual const Objective& objective() const = 0;
    virtual const Workload& workload() const = 0;
    /// How many uniform draws P_F's network takes for a state in training.
    virtual std::int64_t dropoutDraws() const = 0;
    /// Whether outputs can carry an autograd graph.
    virtual bool isDifferentiable() const = 0;
    /// P_F's network, with log F if that is asked for and one of its heads.
    virtual Outputs forward(const Inputs& inputs, bool withLogF) = 0;
};

}  // namespace gfnprof::gfn
