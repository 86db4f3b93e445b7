#pragma once

#include <atomic>
#include <optional>

#include "config/request.h"
#include "gfn/model.h"
#include "record/events.h"

namespace gfnprof::native {

/// Where the states cannot be enumerated, the learned distribution is drawn from so many samples.
inline constexpr std::int64_t kDistributionDraws = 1000;

/// The number of trajectories that an evaluation samples at once.
std::int64_t samplesAtOnce(const gfn::Model& model);

/// Measures what has been learned, between iterations. It draws on a random stream of its own.
class Evaluator {
public:
    Evaluator(config::Case toRun, const std::atomic<bool>& stop, EventSink sink)
        : case_(std::move(toRun)), stop_(&stop), sink_(std::move(sink)) {}

    /// Reports an `Evaluation` after `done` iterations, which took `seconds`, and then any `Samples`. After a stop, one
    /// that is not done at once throws SessionEnded.
    void evaluate(gfn::Model& model, std::int64_t done, double seconds, bool withSamples);

private:
    /// The tensors have an entry for each terminal state.
    struct Target {
        at::Tensor probability;
        at::Tensor chartCell;
        double logZ = 0;
    };

    Target targetOf(const gfn::Model& model, const std::function<void()>& mayGoOn) const;

    config::Case case_;
    const std::atomic<bool>* stop_;
    EventSink sink_;
    std::optional<Target> target_;
};

}  // namespace gfnprof::native
