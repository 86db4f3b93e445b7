#pragma once

#include "gfn/nets/network.h"

namespace gfnprof::fused {

/// Stands in for one of a model's networks in compile modes `estimators` and `both`.
class CompiledNetwork : public gfn::Network {
public:
    /// The parameters may have changed, and the last iteration's calls are done with.
    virtual void beginIteration() = 0;
    /// Memory is estimated from the network that this one stands in for.
    double activationsPerRow() const final { return 0; }
};

}  // namespace gfnprof::fused
