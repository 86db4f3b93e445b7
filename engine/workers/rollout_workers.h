#pragma once

#include <memory>
#include <vector>

#include "gfn/sampler.h"
#include "workers/crew.h"
#include "workers/proxy.h"

namespace gfnprof::workers {

/// Of the sampling of one batch.
struct Activity {
    QueueCounts queue;
    std::int64_t rows = 0;   ///< In all requests.
    double busyMs = 0;       ///< The workers' processor time.
    double availableMs = 0;  ///< The time from handing out the work until the last was done, for each worker.
};

/// Samples each batch in equal shares, on threads that have the environment and no weights. The thread that calls
/// `sample` is the proxy meanwhile. Since it is also the one that trains, no weight can change during a batch.
class RolloutWorkers {
public:
    /// The model must outlive this.
    RolloutWorkers(gfn::Model& model, const Values& settings);
    ~RolloutWorkers();
    RolloutWorkers(const RolloutWorkers&) = delete;
    RolloutWorkers& operator=(const RolloutWorkers&) = delete;

    gfn::Trajectories sample(const gfn::Sampling& sampling);
    const Activity& lastActivity() const { return activity_; }

private:
    class Placeholder;

    gfn::Model* model_;
    Proxy proxy_;
    std::vector<std::unique_ptr<Placeholder>> placeholders_;
    Activity activity_;
    Crew<Request, Answer> crew_;
};

}  // namespace gfnprof::workers
